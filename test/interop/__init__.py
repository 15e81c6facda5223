"""Tests in which Java Paimon writes the tables, and judges what we do to them."""
