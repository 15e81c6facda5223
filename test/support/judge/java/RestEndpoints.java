import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import org.apache.paimon.Snapshot;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.catalog.RenamingSnapshotCommit;
import org.apache.paimon.consumer.ConsumerInfo;
import org.apache.paimon.operation.Lock;
import org.apache.paimon.rest.RESTApi;
import org.apache.paimon.rest.requests.AlterTableRequest;
import org.apache.paimon.rest.requests.CommitTableRequest;
import org.apache.paimon.rest.requests.CreateBranchRequest;
import org.apache.paimon.rest.requests.CreateDatabaseRequest;
import org.apache.paimon.rest.requests.CreateTableRequest;
import org.apache.paimon.rest.requests.ReplaceTableRequest;
import org.apache.paimon.rest.responses.CommitTableResponse;
import org.apache.paimon.rest.responses.ConfigResponse;
import org.apache.paimon.rest.responses.ErrorResponse;
import org.apache.paimon.rest.responses.GetDatabaseResponse;
import org.apache.paimon.rest.responses.GetTableResponse;
import org.apache.paimon.rest.responses.GetTableSnapshotResponse;
import org.apache.paimon.rest.responses.GetTableTokenResponse;
import org.apache.paimon.rest.responses.ListBranchesResponse;
import org.apache.paimon.rest.responses.ListConsumersResponse;
import org.apache.paimon.rest.responses.ListDatabasesResponse;
import org.apache.paimon.rest.responses.ListTablesResponse;
import org.apache.paimon.rest.responses.ListTagsResponse;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.TableSnapshot;

/** Paimon's REST API over a file system catalog, in Java's own request and response classes. */
final class RestEndpoints {
    private static final int DEFAULT_PAGE_SIZE = 100;

    /** Its space and slash must be escaped in a path. */
    static final String PREFIX = "the lake/1";

    private final FileSystemCatalog catalog;
    private int keysHandedOut;

    /** See RestCatalog.configure() in rest.py. */
    volatile Request settings;

    RestEndpoints(FileSystemCatalog catalog, Request settings) {
        this.catalog = catalog;
        this.settings = settings;
    }

    /** The path is what follows /v1. The result is an ErrorResponse for a refusal. */
    synchronized Object answer(
            String method, List<String> path, Map<String, String> query, String body) {
        try {
            if (path.equals(List.of("config"))) {
                return config(query.get("warehouse"));
            }
            if (path.size() < 2 || !path.subList(0, 2).equals(List.of(PREFIX, "databases"))) {
                return error(404, null, "no such endpoint");
            }
            return path.size() < 5
                    ? aboutDatabases(method, path.subList(2, path.size()), query, body)
                    : aboutTable(method + " " + String.join("/", path.subList(5, path.size())),
                            Identifier.create(path.get(2), path.get(4)), query, body);
        } catch (Catalog.DatabaseNotExistException failure) {
            return error(404, ErrorResponse.RESOURCE_TYPE_DATABASE, failure.getMessage());
        } catch (Catalog.TableNotExistException failure) {
            return error(404, ErrorResponse.RESOURCE_TYPE_TABLE, failure.getMessage());
        } catch (Catalog.DatabaseAlreadyExistException failure) {
            return error(409, ErrorResponse.RESOURCE_TYPE_DATABASE, failure.getMessage());
        } catch (Catalog.TableAlreadyExistException failure) {
            return error(409, ErrorResponse.RESOURCE_TYPE_TABLE, failure.getMessage());
        } catch (Exception failure) {
            return error(400, null, failure.toString());
        }
    }

    static ErrorResponse error(int status, String resourceType, String message) {
        return new ErrorResponse(resourceType, null, message, status);
    }

    private Object config(String warehouse) {
        if (!settings.text("name").equals(warehouse)) {
            return error(404, null, "no warehouse " + warehouse);
        }
        Map<String, String> overrides = settings.textMap("overrides");
        overrides.put("prefix", PREFIX);
        Map<String, String> defaults = settings.textMap("defaults");
        defaults.put("data-token.enabled", String.valueOf(settings.has("keys")));
        return new ConfigResponse(defaults, overrides);
    }

    private Object aboutDatabases(String method, List<String> path, Map<String, String> query,
            String body) throws Exception {
        switch (method + " " + path.size()) {
            case "GET 0":
                return page(catalog.listDatabases(), DEFAULT_PAGE_SIZE, query,
                        ListDatabasesResponse::new);
            case "POST 0":
                catalog.createDatabase(
                        RESTApi.fromJson(body, CreateDatabaseRequest.class).getName(), false);
                return null;
            case "GET 1":
                String name = catalog.getDatabase(path.get(0)).name();
                return new GetDatabaseResponse(name, name, "", Map.of(), "", 0, "", 0, "");
            case "GET 2":
                return page(catalog.listTables(path.get(0)), pageSize(), query,
                        ListTablesResponse::new);
            case "POST 2":
                CreateTableRequest create = RESTApi.fromJson(body, CreateTableRequest.class);
                catalog.createTable(create.getIdentifier(), create.getSchema(), false);
                return null;
            default:
                return error(501, null, "not implemented");
        }
    }

    // Not for databases: every earlier test has left one, and each page lists them all again.
    private int pageSize() {
        return settings.get("page_size").asInt(DEFAULT_PAGE_SIZE);
    }

    private Object page(List<String> names, int size, Map<String, String> query,
            BiFunction<List<String>, String, Object> response) {
        List<String> rest = new ArrayList<>(names);
        rest.sort(null);
        rest.removeIf(name -> name.compareTo(query.getOrDefault("pageToken", "")) < 0);
        return rest.size() <= size ? response.apply(rest, null)
                                   : response.apply(rest.subList(0, size), rest.get(size));
    }

    private Object aboutTable(String action, Identifier table, Map<String, String> query,
            String body) throws Exception {
        switch (action) {
            case "GET ":
                return describe(table);
            case "POST ":
                catalog.alterTable(
                        table, RESTApi.fromJson(body, AlterTableRequest.class).getChanges(), false);
                return null;
            case "DELETE ":
                catalog.dropTable(table, false);
                return null;
            case "POST replace":
                catalog.replaceTable(table,
                        RESTApi.fromJson(body, ReplaceTableRequest.class).getSchema(), false);
                return null;
            case "GET snapshot":
                Snapshot latest = open(table).snapshotManager().latestSnapshot();
                return latest == null
                        ? error(404, ErrorResponse.RESOURCE_TYPE_SNAPSHOT, "no snapshot")
                        : new GetTableSnapshotResponse(new TableSnapshot(latest, 0, 0, 0, 0));
            case "POST commit":
                return commit(table, RESTApi.fromJson(body, CommitTableRequest.class));
            case "GET token":
                return nextKeys();
            case "GET tags":
                return page(open(table).tagManager().allTagNames(), pageSize(), query,
                        ListTagsResponse::new);
            case "GET consumers":
                List<ConsumerInfo> consumers = new ArrayList<>();
                open(table).consumerManager().consumers().forEach(
                        (name, next) -> consumers.add(new ConsumerInfo(name, next)));
                return new ListConsumersResponse(consumers);
            case "GET branches":
                return new ListBranchesResponse(open(table).branchManager().branches());
            case "POST branches":
                CreateBranchRequest branch = RESTApi.fromJson(body, CreateBranchRequest.class);
                open(table).createBranch(branch.branch(), branch.fromTag());
                return null;
            default:
                return error(501, null, "not implemented");
        }
    }

    private FileStoreTable open(Identifier table) throws Exception {
        return (FileStoreTable) catalog.getTable(table);
    }

    /** A table that is dropped and made again gets another. */
    private String idOf(Identifier table) throws Exception {
        long created = open(table).schemaManager().schema(0).timeMillis();
        String identity = table.getFullName() + created;
        return UUID.nameUUIDFromBytes(identity.getBytes(StandardCharsets.UTF_8)).toString();
    }

    private Object describe(Identifier table) throws Exception {
        TableSchema schema = catalog.loadTableSchema(table);
        Map<String, String> options = new HashMap<>(schema.options());
        options.putAll(settings.textMap("table_options"));
        String path = settings.has("table_path") ? settings.text("table_path")
                                                 : catalog.getTableLocation(table).toString();
        return new GetTableResponse(idOf(table), table.getDatabaseName(), table.getObjectName(),
                path, settings.get("external").asBoolean(), schema.id(),
                new Schema(schema.fields(), schema.partitionKeys(), schema.primaryKeys(), options,
                        schema.comment()),
                "", 0, "", 0, "");
    }

    private Object commit(Identifier identifier, CommitTableRequest request) throws Exception {
        if (!idOf(identifier).equals(request.getTableId())) {
            throw new Catalog.TableNotExistException(identifier);
        }
        FileStoreTable table = open(identifier);
        Snapshot latest = table.snapshotManager().latestSnapshot();
        String base = request.getBaseSnapshotUuid();
        return new CommitTableResponse(Objects.equals(base, latest == null ? null : latest.uuid())
                && new RenamingSnapshotCommit(table.snapshotManager(), Lock.empty())
                           .commit(base, request.getSnapshot(), identifier.getBranchNameOrDefault(),
                                   request.getStatistics()));
    }

    private Object nextKeys() {
        int turn = Math.min(keysHandedOut++, settings.get("keys").size() - 1);
        Map<String, String> keys = new HashMap<>();
        settings.get("keys").get(turn).fields().forEachRemaining(
                item -> keys.put(item.getKey(), item.getValue().textValue()));
        return new GetTableTokenResponse(keys,
                System.currentTimeMillis() + settings.get("key_lifetime_millis").asLong(7_200_000));
    }
}
