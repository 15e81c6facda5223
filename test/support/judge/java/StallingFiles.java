import java.io.File;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/**
 * Paimon's own local files, but the rename that publishes a snapshot stalls after it has found the
 * name free. That widens a window of microseconds until a test can meet it.
 */
final class StallingFiles extends LocalFileIO {
    private static int overtaken;

    private final long stallNanos;
    private final boolean pounces;
    private boolean isRetrying;

    private StallingFiles(Request request) {
        stallNanos = request.get("stall_millis").longValue() * 1_000_000;
        pounces = request.get("pounce").booleanValue();
    }

    /** The request's table, on these files if the request asks for a stall. */
    static FileStoreTable table(Request request) throws Exception {
        FileStoreTable table = request.table();
        if (!request.has("stall_millis")) {
            return table;
        }
        return FileStoreTableFactory.create(new StallingFiles(request), table.location(),
                table.schema(), new Options(), table.catalogEnvironment());
    }

    /** How often the name was taken during a stall. */
    static int overtaken() {
        return overtaken;
    }

    @Override
    public File toFile(org.apache.paimon.fs.Path path) {
        File file = super.toFile(path);
        if (!file.getName().startsWith(".snapshot-")) {
            return file;
        }
        File target = new File(file.getParent(), file.getName().split("\\.")[1]);
        // The rename calls toPath() between its check and its move.
        return new File(file.getPath()) {
            @Override
            public Path toPath() {
                stall(this, target);
                return super.toPath();
            }
        };
    }

    private void stall(File temporary, File target) {
        if (isRetrying) {
            isRetrying = false;
            return;
        }
        long start = System.nanoTime();
        while (System.nanoTime() - start < stallNanos && temporary.exists()
                && !(pounces && target.exists())) {
            LockSupport.parkNanos(100_000);
        }
        if (target.exists()) {
            overtaken++;
            isRetrying = true;
        }
    }
}
