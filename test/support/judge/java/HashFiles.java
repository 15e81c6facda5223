import java.util.List;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.DataIncrement;

/** Commits hash index entries that no writer would, to a table without partitions. */
final class HashFiles {
    static Object declare(Request request) throws Exception {
        List<IndexFileMeta> files = List.of(
                new IndexFileMeta("HASH", request.text("name"), request.get("size").longValue(),
                        request.get("count").longValue(), null, null, null));
        DataIncrement increment = request.get("removes").booleanValue()
                ? DataIncrement.deleteIndexIncrement(files)
                : DataIncrement.indexIncrement(files);
        return Commits.hold(List.of(Commits.message(BinaryRow.EMPTY_ROW,
                request.get("bucket").intValue(), request.table(), increment)));
    }
}
