import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.shade.org.apache.datasketches.hll.HllSketch;
import org.apache.paimon.shade.org.apache.datasketches.hll.TgtHllType;
import org.apache.paimon.shade.org.apache.datasketches.memory.Memory;
import org.apache.paimon.shade.org.apache.datasketches.theta.Sketch;
import org.apache.paimon.shade.org.apache.datasketches.theta.UpdateSketch;
import org.apache.paimon.shade.org.roaringbitmap.RoaringBitmap;
import org.apache.paimon.shade.org.roaringbitmap.buffer.ImmutableRoaringBitmap;
import org.apache.paimon.shade.org.roaringbitmap.longlong.Roaring64Bitmap;

/**
 * Makes and reads the values of the aggregate functions rbm32, rbm64, theta_sketch and hll_sketch.
 */
final class Sketches {
    /**
     * Each of "values" has "members" as ranges of start, count and step, and the format's
     * settings.
     */
    static Object make(Request request) throws Exception {
        List<Object> made = new ArrayList<>();
        for (JsonNode value : request.get("values")) {
            made.add(Values.printBytes(switch (request.text("function")) {
                case "rbm32" -> narrowBitmap(value);
                case "rbm64" -> wideBitmap(value);
                case "theta_sketch" -> theta(value);
                default -> hll(value);
            }));
        }
        return made;
    }

    private static void each(JsonNode ranges, LongConsumer action) {
        for (JsonNode range : ranges) {
                        for (long i = 0; i < range.get(1).asLong(); i++) {
                            action.accept(range.get(0).asLong() + i * range.get(2).asLong());
                        }
                    }
    }

    private static byte[] narrowBitmap(JsonNode value) {
                RoaringBitmap bitmap = new RoaringBitmap();
                each(value.get("members"), member -> bitmap.add((int) member));
                if (value.path("runs").asBoolean()) {
                    bitmap.runOptimize();
                }
                ByteBuffer bytes = ByteBuffer.allocate(bitmap.serializedSizeInBytes());
                bitmap.serialize(bytes);
                return bytes.array();
    }

    private static byte[] wideBitmap(JsonNode value) throws Exception {
                Roaring64Bitmap bitmap = new Roaring64Bitmap();
                each(value.get("members"), bitmap::addLong);
                each(value.path("removed"), bitmap::removeLong);
                if (value.path("runs").asBoolean()) {
                    bitmap.runOptimize();
                }
                ByteArrayOutputStream bytes = new ByteArrayOutputStream();
                bitmap.serialize(new DataOutputStream(bytes));
                return bytes.toByteArray();
    }

    private static byte[] theta(JsonNode value) {
                UpdateSketch sketch =
                        UpdateSketch.builder()
                                .setLogNominalEntries(value.path("log_size").asInt(12))
                                .setP((float) value.path("sample").asDouble(1))
                                .setSeed(value.path("seed").asLong(9001))
                                .build();
                each(value.get("members"), sketch::update);
                return switch (value.path("form").asText()) {
            case "updatable" -> sketch.toByteArray();
            case "unordered" -> sketch.compact(false, null).toByteArray();
            case "packed" -> sketch.compact().toByteArrayCompressed();
            default -> sketch.compact().toByteArray();
        };
    }

    private static byte[] hll(JsonNode value) {
        HllSketch sketch = new HllSketch(value.path("log_size").asInt(12),
                TgtHllType.valueOf("HLL_" + value.path("width").asInt(4)));
        each(value.get("members"), sketch::update);
        return value.path("form").asText().equals("updatable")
                ? sketch.toUpdatableByteArray()
                :
                sketch.toCompactByteArray();
                }

                /**
                 * For each of "values", a number of members and a digest that equal sets share,
                 * whatever their bytes.
                 */
                static Object describe(Request request) throws Exception {
                    List<Object> described = new ArrayList<>();
                    for (String hex : request.texts("values")) {
                        byte[] bytes = hex == null ? null : HexFormat.of().parseHex(hex);
            described.add(bytes == null ? null : switch (request.text("function")) {
                case "rbm32" -> describeNarrow(bytes);
                case "rbm64" -> describeWide(bytes);
                case "theta_sketch" -> describeTheta(bytes);
                default -> describeHll(bytes);
            });
        }
        return described;
    }

    /** Unlike Paimon's own reader, this class follows the offsets. */
    private static Object describeNarrow(byte[] bytes) {
        int[] members = new ImmutableRoaringBitmap(ByteBuffer.wrap(bytes)).toArray();
        return List.of(members.length, Arrays.hashCode(members));
    }

    private static Object describeWide(byte[] bytes) throws Exception {
        Roaring64Bitmap bitmap = new Roaring64Bitmap();
        bitmap.deserialize(new DataInputStream(new ByteArrayInputStream(bytes)));
        long[] members = bitmap.toArray();
        if (!Arrays.stream(members).allMatch(bitmap::contains)) {
            throw new IllegalStateException("the tree does not lead to a member");
        }
        return List.of(members.length, Arrays.hashCode(members));
    }

    private static Object describeTheta(byte[] bytes) {
        Sketch sketch = Sketch.wrap(Memory.wrap(bytes));
        long digest = 0;
        for (var hashes = sketch.iterator(); hashes.next(); ) {
            digest += hashes.get();
        }
        return List.of(Math.round(sketch.getEstimate()), digest, sketch.getThetaLong(), sketch.isEmpty());
    }

    /** The estimate is the one that depends only on the registers or coupons. */
    private static Object describeHll(byte[] bytes) {
        HllSketch sketch = HllSketch.heapify(bytes);
        byte[] wide = sketch.copyAs(TgtHllType.HLL_8).toCompactByteArray();
        int mode = wide[7] & 3;
        long digest = 0;
        if (mode == 2) {
            digest = Arrays.hashCode(Arrays.copyOfRange(wide, 40, wide.length));
        } else {
            for (int at = 4 * wide[0]; at < wide.length; at += 4) {
                digest += ByteBuffer.wrap(wide).getInt(at);
            }
        }
        return List.of(Math.round(sketch.getCompositeEstimate()), digest, mode, sketch.getLgConfigK());
    }
}
