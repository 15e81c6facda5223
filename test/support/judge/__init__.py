"""Released Java Paimon, driven from Python: it writes what we read and reads what we write."""

from support.judge.jvm import NEWEST_RELEASE, OLDEST_RELEASE, JavaError, Judge
from support.judge.listings import DataFile, DeletionVector, IndexFile
from support.judge.rest import RestCatalog
from support.judge.streams import replay, replay_upserts
from support.judge.table import Change, Prepared, Table, create_table
from support.judge.values import Row, in_order

__all__ = [
    "NEWEST_RELEASE",
    "OLDEST_RELEASE",
    "Change",
    "DataFile",
    "DeletionVector",
    "IndexFile",
    "JavaError",
    "Judge",
    "Prepared",
    "RestCatalog",
    "Row",
    "Table",
    "create_table",
    "in_order",
    "replay",
    "replay_upserts",
]
