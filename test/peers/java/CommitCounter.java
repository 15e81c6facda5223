import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.paimon.flink.sink.Committer;
import org.apache.paimon.flink.sink.listener.CommitListener;
import org.apache.paimon.flink.sink.listener.CommitListenerFactory;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.table.FileStoreTable;

/**
 * Counts the times that a job's committer has finished with a checkpoint. The table cannot tell
 * that: a checkpoint leaves no snapshot, one or two, some time after Flink calls it complete.
 */
public final class CommitCounter implements CommitListenerFactory {
    private static final String IDENTIFIER = "commit-counter";
    private static final String NAME_OPTION = "commit-counter.name";

    private static final Map<String, Integer> counts = new ConcurrentHashMap<>();
    private static final Map<String, String> users = new ConcurrentHashMap<>();

    /** The dynamic options that make a job count under this name. */
    static Map<String, String> options(String name) {
        return Map.of("commit.custom-listeners", IDENTIFIER, NAME_OPTION, name);
    }

    static Object count(Request request) {
        return counts.getOrDefault(request.text("name"), 0);
    }

    static Object user(Request request) {
        return users.get(request.text("name"));
    }

    @Override
    public String identifier() {
        return IDENTIFIER;
    }

    @Override
    public Optional<CommitListener> create(Committer.Context context, FileStoreTable table) {
        String name = table.options().get(NAME_OPTION);
        users.put(name, context.commitUser());
        return Optional.of(new CommitListener() {
            @Override
            public void notifyCommittable(List<ManifestCommittable> committables) {
                counts.merge(name, 1, Integer::sum);
            }

            @Override
            public void snapshotState() {}

            @Override
            public void close() {}
        });
    }
}
