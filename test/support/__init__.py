"""What the suites share: Java Paimon as the judge, servers and stores, and tables to test on."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
