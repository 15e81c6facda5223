import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;

/** A benchmark warehouse. It stays open between jobs, as an engine's catalog would. */
final class Warehouse {
    private static final String DATABASE = "bench";
    private static final Map<Path, Warehouse> OPEN = new HashMap<>();

    final Path folder;
    final List<BinaryString> takedowns;
    private final Catalog catalog;

    private Warehouse(Path folder) throws IOException {
        this.folder = folder;
        var location = new org.apache.paimon.fs.Path(folder.toString());
        catalog = CatalogFactory.createCatalog(CatalogContext.create(location));
        List<String> urls =
                Files.exists(takedownsFile()) ? Files.readAllLines(takedownsFile()) : List.of();
        takedowns = urls.stream().map(BinaryString::fromString).toList();
    }

    static Warehouse at(Path folder) throws IOException {
        if (!OPEN.containsKey(folder)) {
            OPEN.put(folder, new Warehouse(folder));
        }
        return OPEN.get(folder);
    }

    Path takedownsFile() {
        return folder.resolve("takedowns.txt");
    }

    FileStoreTable table(String name) throws Exception {
        return (FileStoreTable) catalog.getTable(Identifier.create(DATABASE, name));
    }

    FileStoreTable create(String name, Schema.Builder schema) throws Exception {
        catalog.createDatabase(DATABASE, true);
        catalog.createTable(Identifier.create(DATABASE, name), schema.build(), false);
        return table(name);
    }
}
