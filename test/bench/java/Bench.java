import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Java Paimon's part in the benchmark. Each line of input is a job and its warehouses, separated by
 * tabs. Each line of output is a job's rows, separated by tabs, with commas between their values.
 */
public final class Bench {
    public static void main(String[] args) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            List<List<?>> rows = run(line.split("\t"));
            System.out.println(rows.stream().map(Bench::format).collect(Collectors.joining("\t")));
        }
    }

    private static String format(List<?> row) {
        return row.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    private static List<List<?>> run(String[] request) throws Exception {
        Warehouse warehouse = Warehouse.at(Path.of(request[1]));
        switch (request[0]) {
            case "open":
                if (request[2].equals("load")) {
                    Load.prepare(warehouse);
                } else if (request[2].equals("upsert") || request[2].equals("delete-keys")) {
                    KeyChanges.prepare(warehouse);
                }
                return List.of();
            case "q1":
                return Queries.q1(warehouse);
            case "groups":
                return Queries.groups(warehouse);
            default:
                return List.of(List.of(runForValue(request, warehouse)));
        }
    }

    private static long build(Warehouse warehouse, String table) throws Exception {
        switch (table) {
            case WideTable.NAME:
                return WideTable.build(warehouse);
            case CdcTable.NAME:
                return CdcTable.build(warehouse);
            case BlobTable.NAME:
                return BlobTable.build(warehouse);
            default:
                return Tables.build(warehouse, table);
        }
    }

    private static Object runForValue(String[] request, Warehouse warehouse) throws Exception {
        switch (request[0]) {
            case "build":
                return build(warehouse, request[2]);
            case "scan":
                return Queries.scan(warehouse);
            case "wide-memory":
                return WideTable.count(warehouse);
            case "build-orc":
                return OrcCopy.build(warehouse, Warehouse.at(Path.of(request[2])), request[3]);
            case "q6":
            case "q6-orc":
                return Queries.q6(warehouse);
            case "like":
                return Queries.like(warehouse);
            case "merge":
                return Queries.merge(warehouse);
            case "lookup":
                return Queries.lookup(warehouse);
            case "plan":
                return Queries.plan(warehouse);
            case "delete":
                return Changes.delete(warehouse);
            case "upsert":
                return KeyChanges.upsert(warehouse);
            case "delete-keys":
                return KeyChanges.deleteKeys(warehouse);
            case "rescale":
                return Changes.rescale(warehouse);
            case "compact":
                return Compactions.compact(warehouse);
            case "materialize":
                return Compactions.materialize(warehouse);
            case "load":
                return Load.run(warehouse);
            case "expire":
                return Changes.expire(warehouse);
            default:
                return Confirmations.confirm(
                        request[0], warehouse, Warehouse.at(Path.of(request[2])));
        }
    }
}
