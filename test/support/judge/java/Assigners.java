import java.io.IOException;
import java.util.Map;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.table.FileStoreTable;

/** The tasks of a sink that pick each row's bucket and pass the row on. */
interface Assigners {
    void send(InternalRow row) throws Exception;

    default void prepareCommit(long checkpoint) {}

    default void close() throws IOException {}

    static int parallelism(FileStoreTable table) {
        Map<String, String> options = table.options();
        return Integer.parseInt(options.getOrDefault("dynamic-bucket.assigner-parallelism",
                options.getOrDefault("sink.parallelism", "1")));
    }
}
