import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;

/**
 * Leaves an append table's files above level 0, as incremental clustering does. It sorts nothing.
 */
final class Clustering {
    static Object prepare(Request request) throws Exception {
        List<CommitMessage> messages = new ArrayList<>();
        for (ManifestEntry entry : Listings.liveFiles(request.table())) {
            messages.add(new CommitMessageImpl(entry.partition(), entry.bucket(),
                    entry.totalBuckets(), DataIncrement.emptyIncrement(),
                    new CompactIncrement(
                            List.of(entry.file()), List.of(entry.file().upgrade(5)), List.of())));
        }
        return Commits.hold(messages);
    }
}
