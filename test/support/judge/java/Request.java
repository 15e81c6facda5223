import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.options.Options;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.Table;

/** One request's arguments, and the table that they name. */
final class Request {
    private static final Map<Map<String, String>, Catalog> catalogs = new HashMap<>();

    private final JsonNode arguments;

    Request(JsonNode arguments) {
        this.arguments = arguments;
    }

    boolean has(String name) {
        return arguments.hasNonNull(name);
    }

    JsonNode get(String name) {
        return arguments.path(name);
    }

    String text(String name) {
        return get(name).textValue();
    }

    List<String> texts(String name) {
        List<String> texts = new ArrayList<>();
        get(name).forEach(item -> texts.add(item.textValue()));
        return texts;
    }

    Map<String, String> textMap(String name) {
        Map<String, String> texts = new LinkedHashMap<>();
        get(name).fields().forEachRemaining(
                item -> texts.put(item.getKey(), item.getValue().textValue()));
        return texts;
    }

    Catalog catalog() {
        Map<String, String> options = textMap("catalog_options");
        options.putIfAbsent("warehouse", text("warehouse"));
        // Others change the tables between requests, so nothing may be remembered.
        options.put("cache-enabled", "false");
        return catalogs.computeIfAbsent(options,
                key -> CatalogFactory.createCatalog(CatalogContext.create(Options.fromMap(key))));
    }

    Identifier identifier() {
        return Identifier.create(text("database"), text("table"));
    }

    /** Names the table among those that have something kept open between requests. */
    String tableKey() {
        return text("warehouse") + "/" + identifier().getFullName();
    }

    /** The table or system table, under the request's own options. */
    Table anyTable() throws Exception {
        Table table = catalog().getTable(identifier());
        Map<String, String> options = textMap("options");
        return options.isEmpty() ? table : table.copy(options);
    }

    FileStoreTable table() throws Exception {
        return (FileStoreTable) anyTable();
    }
}
