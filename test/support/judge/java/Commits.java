import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.TableCommitImpl;

/** Holds prepared changes until they are asked for, so that a test can commit in between. */
final class Commits {
    private static final List<List<CommitMessage>> prepared = new ArrayList<>();

    static int hold(List<CommitMessage> messages) {
        prepared.add(messages);
        return prepared.size() - 1;
    }

    static Object commit(Request request) throws Exception {
        List<CommitMessage> messages = prepared.set(request.get("change").intValue(), null);
        try (TableCommitImpl commit =
                        StallingFiles.table(request).newCommit(UUID.randomUUID().toString())) {
            commit.ignoreEmptyCommit(true);
            if (request.get("overwrite").booleanValue()) {
                commit.withOverwrite(Map.of());
            }
            if (request.has("snapshot_operation")) {
                commit.withOperation(
                        Snapshot.Operation.valueOf(request.text("snapshot_operation")));
            }
            if (request.has("stream_checkpoint")) {
                commit.commit(request.get("stream_checkpoint").longValue(), messages);
            } else {
                commit.commit(messages);
            }
        }
        return null;
    }

    static CommitMessage message(
            BinaryRow partition, int bucket, FileStoreTable table, DataIncrement increment) {
        return new CommitMessageImpl(partition, bucket, table.coreOptions().bucket(), increment,
                CompactIncrement.emptyIncrement());
    }
}
