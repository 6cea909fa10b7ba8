"""The queue of marks that a reviewer should look at."""
