import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;

/** Reads a changed table back, and throws unless it holds what the change should have left. */
final class Confirmations {
    /** Equal for equal rows in any order. */
    private record Digest(long rows, long hashSum) {}

    /** Returns the number that the change should have reported. */
    static long confirm(String job, Warehouse before, Warehouse after) throws Exception {
        switch (job) {
            case "confirm-delete":
                Set<BinaryString> takedowns = new HashSet<>(before.takedowns);
                return rowsRemoved(
                        before, after, "docs", row -> takedowns.contains(row.getString(2)));
            case "confirm-delete-half":
                return rowsRemoved(before, after, "flips", row -> row.getInt(1) == 1);
            case "confirm-expire":
                // A partition is one row.
                BinaryString firstKept = BinaryString.fromString(Changes.FIRST_DAY_KEPT.toString());
                return rowsRemoved(
                        before, after, "events", row -> row.getString(0).compareTo(firstKept) < 0);
            case "confirm-upsert":
                return KeyChanges.confirm(before, after, false);
            case "confirm-delete-keys":
                return KeyChanges.confirm(before, after, true);
            case "confirm-rescale":
                rowsRemoved(before, after, "orders", row -> false);
                return rowsInNewBuckets(after.table("orders"));
            case "confirm-compact":
                return recordsIfAllLive(before.table("orders"), after.table("orders"));
            case "confirm-materialize":
                return recordsIfAllLive(before.table("docs"), after.table("docs"));
            case "confirm-load":
                return rowsOfEqual(before.table("lineitem"), after.table("target"));
            case "count-target":
                return digest(after.table("target"), row -> true).rows();
            default:
                throw new IllegalArgumentException("unknown job " + job);
        }
    }

    private static long rowsRemoved(Warehouse before, Warehouse after, String table,
            Predicate<InternalRow> shouldGo) throws Exception {
        long[] removed = {0};
        Digest expected = digest(before.table(table), row -> {
            boolean goes = shouldGo.test(row);
            removed[0] += goes ? 1 : 0;
            return !goes;
        });
        Digest found = digest(after.table(table), row -> true);
        if (!found.equals(expected)) {
            throw new AssertionError(table + " should hold " + expected + " but holds " + found);
        }
        return removed[0];
    }

    private static long rowsOfEqual(FileStoreTable source, FileStoreTable copy) throws Exception {
        Digest expected = digest(source, row -> true);
        Digest found = digest(copy, row -> true);
        if (!found.equals(expected)) {
            throw new AssertionError("the copy should hold " + expected + " but holds " + found);
        }
        return found.rows();
    }

    private static long recordsIfAllLive(FileStoreTable before, FileStoreTable after)
            throws Exception {
        long rows = rowsOfEqual(before, after);
        if (Compactions.records(after) != rows) {
            throw new AssertionError(after.name() + " still holds dead records");
        }
        return rows;
    }

    private static Digest digest(FileStoreTable table, Predicate<InternalRow> included)
            throws Exception {
        var serializer = new InternalRowSerializer(table.rowType());
        long[] rows = {0};
        long[] hashSum = {0};
        Rows.forEach(table.newReadBuilder(), row -> {
            if (included.test(row)) {
                rows[0]++;
                hashSum[0] += serializer.toBinaryRow(row).hashCode();
            }
        });
        return new Digest(rows[0], hashSum[0]);
    }

    private static long rowsInNewBuckets(FileStoreTable orders) throws Exception {
        var read = orders.newReadBuilder();
        long[] rescaled = {0};
        for (Split split : read.newScan().plan().splits()) {
            DataSplit files = (DataSplit) split;
            boolean hot = files.partition().getInt(0) == Changes.HOT_TENANT;
            int buckets = hot ? Changes.NEW_BUCKETS : orders.coreOptions().bucket();
            var router = Changes.withBuckets(orders, buckets).createRowKeyExtractor();
            Rows.forEach(read, split, row -> {
                router.setRecord(row);
                if (files.totalBuckets() != buckets || files.bucket() != router.bucket()) {
                    throw new AssertionError(String.format(
                            "order %d is in bucket %d of %d, not %d of %d", row.getLong(1),
                            files.bucket(), files.totalBuckets(), router.bucket(), buckets));
                }
                rescaled[0] += hot ? 1 : 0;
            });
        }
        return rescaled[0];
    }
}
