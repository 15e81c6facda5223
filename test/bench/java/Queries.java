import static org.apache.paimon.data.BinaryString.fromString;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;

/** The queries of races.py. Money is counted in hundredths, which is exact. */
final class Queries {
    private static long hundredths(InternalRow row, int column) {
        return row.getDecimal(column, 15, 2).toUnscaledLong();
    }

    private static long day(String date) {
        return LocalDate.parse(date).toEpochDay();
    }

    private static final class PricingSummary {
        long quantity, price, discount, discountedPrice, charge, count;

        BigDecimal average(long hundredths) {
            return BigDecimal.valueOf(hundredths, 2)
                    .divide(BigDecimal.valueOf(count), MathContext.DECIMAL128);
        }
    }

    static List<List<?>> q1(Warehouse warehouse) throws Exception {
        var read = Rows.select(warehouse.table("lineitem"), "l_quantity", "l_extendedprice",
                "l_discount", "l_tax", "l_returnflag", "l_linestatus", "l_shipdate");
        long lastDay = day("1998-09-02");
        Map<String, PricingSummary> groups = new TreeMap<>();
        Rows.forEach(read, row -> {
            if (row.getInt(6) > lastDay) {
                return;
            }
            String flags = row.getString(4).toString() + row.getString(5);
            PricingSummary sum = groups.computeIfAbsent(flags, key -> new PricingSummary());
            long discountedPrice = hundredths(row, 1) * (100 - hundredths(row, 2));
            sum.quantity += hundredths(row, 0);
            sum.price += hundredths(row, 1);
            sum.discount += hundredths(row, 2);
            sum.discountedPrice += discountedPrice;
            sum.charge += discountedPrice * (100 + hundredths(row, 3));
            sum.count++;
        });

        List<List<?>> rows = new ArrayList<>();
        for (String flags : groups.keySet()) {
            PricingSummary sum = groups.get(flags);
            rows.add(List.of(flags.charAt(0), flags.charAt(1), BigDecimal.valueOf(sum.quantity, 2),
                    BigDecimal.valueOf(sum.price, 2), BigDecimal.valueOf(sum.discountedPrice, 4),
                    BigDecimal.valueOf(sum.charge, 6), sum.average(sum.quantity),
                    sum.average(sum.price), sum.average(sum.discount), sum.count));
        }
        return rows;
    }

    static BigDecimal q6(Warehouse warehouse) throws Exception {
        var read = Rows.select(warehouse.table("lineitem"), "l_quantity", "l_extendedprice",
                "l_discount", "l_shipdate");
        long from = day("1994-01-01");
        long until = day("1995-01-01");
        long[] revenue = {0};
        Rows.forEach(read, row -> {
            long discount = hundredths(row, 2);
            boolean inYear = row.getInt(3) >= from && row.getInt(3) < until;
            if (inYear && discount >= 5 && discount <= 7 && hundredths(row, 0) < 2400) {
                revenue[0] += hundredths(row, 1) * discount;
            }
        });
        return BigDecimal.valueOf(revenue[0], 4);
    }

    static long like(Warehouse warehouse) throws Exception {
        long[] count = {0};
        Rows.forEach(Rows.select(warehouse.table("lineitem"), "l_comment"), row -> {
            String comment = row.getString(0).toString();
            int special = comment.indexOf("special");
            if (special >= 0 && comment.indexOf("requests", special) >= 0) {
                count[0]++;
            }
        });
        return count[0];
    }

    static long scan(Warehouse warehouse) throws Exception {
        long[] sum = {0};
        Rows.forEach(Rows.select(warehouse.table("lineitem"), "l_comment"),
                row -> sum[0] += row.getString(0).numChars());
        return sum[0];
    }

    static List<List<?>> groups(Warehouse warehouse) throws Exception {
        Map<Long, Long> sums = new HashMap<>();
        Rows.forEach(Rows.select(warehouse.table("lineitem"), "l_suppkey", "l_extendedprice"),
                row -> sums.merge(row.getLong(0), hundredths(row, 1), Long::sum));
        return sums.entrySet()
                .stream()
                .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
                .limit(10)
                .<List<?>>map(sum -> List.of(sum.getKey(), BigDecimal.valueOf(sum.getValue(), 2)))
                .toList();
    }

    static BigDecimal merge(Warehouse warehouse) throws Exception {
        return sumOfFirstColumn(Rows.select(warehouse.table("orders"), "price"), row -> true);
    }

    static BigDecimal lookup(Warehouse warehouse) throws Exception {
        long id = 3141592;
        Table orders = warehouse.table("orders");
        var where = new PredicateBuilder(orders.rowType());
        var filter = List.of(
                where.equal(where.indexOf("tenant"), 1), where.equal(where.indexOf("id"), id));
        return sumOfFirstColumn(
                Rows.select(orders, filter, "price", "id"), row -> row.getLong(1) == id);
    }

    static BigDecimal plan(Warehouse warehouse) throws Exception {
        Table events = warehouse.table("events");
        var where = new PredicateBuilder(events.rowType());
        var filter = List.of(where.equal(where.indexOf("day"), fromString("2018-06-15")),
                where.equal(where.indexOf("region"), fromString("r3")));
        return sumOfFirstColumn(Rows.select(events, filter, "price"), row -> true);
    }

    private static BigDecimal sumOfFirstColumn(ReadBuilder read, Predicate<InternalRow> wanted)
            throws Exception {
        long[] sum = {0};
        Rows.forEach(read, row -> sum[0] += wanted.test(row) ? hundredths(row, 0) : 0);
        return BigDecimal.valueOf(sum[0], 2);
    }
}
