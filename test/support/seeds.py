"""The seeds of the random tests. PAIMON_SEEDS=100 tries more of them."""

import os

SEEDS = range(int(os.environ.get("PAIMON_SEEDS", "2")))
