"""The Propose tab: choosing seeds, and reviewing what is proposed from them."""
