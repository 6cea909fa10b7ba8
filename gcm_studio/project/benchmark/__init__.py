"""The paper's Table 1 for any projects. It reads them, and writes nothing."""
