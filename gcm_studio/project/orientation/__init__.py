"""Which way y runs on each specimen, and which specimens are mirror images."""
