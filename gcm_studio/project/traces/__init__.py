"""The curves of the protocol, and the traces that annotators make of them."""
