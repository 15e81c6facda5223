import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.Snapshot;
import org.apache.paimon.append.dataevolution.DataEvolutionCompactionCommitPreparation;
import org.apache.paimon.append.dataevolution.DataEvolutionDeletionVectorMaterializeCoordinator;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.EndOfScanException;

/**
 * What Paimon's compaction procedures do to a table, without Flink. Both return the records left.
 */
final class Compactions {
    static long compact(Warehouse warehouse) throws Exception {
        FileStoreTable orders = warehouse.table("orders").copy(Map.of("write-only", "false"));
        Rows.commit(orders.newBatchWriteBuilder(), write -> {
            for (var bucket : orders.newSnapshotReader().bucketEntries()) {
                write.compact(bucket.partition(), bucket.bucket(), true);
            }
        });
        return records(orders);
    }

    static long materialize(Warehouse warehouse) throws Exception {
        FileStoreTable docs = warehouse.table("docs");
        Snapshot base = docs.latestSnapshot().orElseThrow();
        var planner = new DataEvolutionDeletionVectorMaterializeCoordinator(docs, null, base);
        List<CommitMessage> messages = new ArrayList<>();
        try {
            while (true) {
                for (var task : planner.plan()) {
                    messages.add(task.doCompact(docs, "bench"));
                }
            }
        } catch (EndOfScanException finished) {
            messages.addAll(
                    new DataEvolutionCompactionCommitPreparation(docs, base).prepare(messages));
        }
        try (var commit = docs.newBatchWriteBuilder().newCommit()) {
            commit.commit(messages);
        }
        return records(docs);
    }

    static long records(FileStoreTable table) {
        return table.latestSnapshot().orElseThrow().totalRecordCount();
    }
}
