import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;

/** A dedicated compaction job for each table, as Flink's compact action is in streaming mode. */
final class Compactor {
    private static final Map<String, Compactor> running = new HashMap<>();

    private final StreamTableScan scan;
    private final Sink sink;
    private final TableCommitImpl commit;
    private long checkpoint;
    private List<CommitMessage> messages;

    private Compactor(FileStoreTable stored) {
        FileStoreTable table = stored.copy(Map.of("write-only", "false"));
        if (table.bucketMode() == BucketMode.BUCKET_UNAWARE
                || table.bucketMode() == BucketMode.POSTPONE_MODE) {
            throw new IllegalArgumentException("Flink compacts such a table in another way");
        }
        String user = UUID.randomUUID().toString();
        scan = stored.copy(Map.of("stream-scan-mode", "compact-bucket-table")).newStreamScan();
        sink = new Sink(table, user, false);
        commit = table.newCommit(user).ignoreEmptyCommit(false);
    }

    static Object checkpoint(Request request) throws Exception {
        FileStoreTable table = request.table();
        Compactor job = running.computeIfAbsent(request.tableKey(), key -> new Compactor(table));
        List<DataSplit> appended = new ArrayList<>();
        for (Split split : Reads.catchUp(job.scan, table)) {
            appended.add((DataSplit) split);
        }
        job.sink.compact(appended);
        job.messages = job.sink.prepareCommit(++job.checkpoint);
        return null;
    }

    static Object commit(Request request) throws Exception {
        Compactor job = running.get(request.tableKey());
        job.commit.commit(job.checkpoint, job.messages);
        return null;
    }

    static Object stop(Request request) throws Exception {
        Compactor job = running.remove(request.tableKey());
        if (job != null) {
            job.sink.close();
            job.commit.close();
        }
        return null;
    }
}
