import java.lang.reflect.Constructor;
import java.util.concurrent.CompletableFuture;
import org.apache.paimon.append.dataevolution.DataEvolutionRowIdReassigner;
import org.apache.paimon.partition.PartitionPredicate;
import org.apache.paimon.table.FileStoreTable;

/** Row-id reassignment, which plans and commits in one call, paused between the two. */
final class Reassignment {
    private static CompletableFuture<Void> mayCommit;
    private static CompletableFuture<Void> finished;

    static Object plan(Request request) throws Exception {
        // Only this hidden constructor takes something to run before the commit.
        Constructor<DataEvolutionRowIdReassigner> pausable =
                DataEvolutionRowIdReassigner.class.getDeclaredConstructor(
                        FileStoreTable.class, PartitionPredicate.class, Runnable.class);
        pausable.setAccessible(true);
        CompletableFuture<Void> paused = new CompletableFuture<>();
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        Runnable pause = () -> {
            paused.complete(null);
            resumed.join();
        };
        DataEvolutionRowIdReassigner reassigner =
                pausable.newInstance(request.table(), null, pause);
        mayCommit = resumed;
        finished = CompletableFuture.runAsync(reassigner::reassign);
        // With nothing to reassign, it finishes without pausing.
        CompletableFuture.anyOf(paused, finished).join();
        return null;
    }

    static Object commit() {
        mayCommit.complete(null);
        finished.join();
        return null;
    }
}
