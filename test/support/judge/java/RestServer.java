import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.paimon.catalog.FileSystemCatalog;
import org.apache.paimon.rest.RESTApi;
import org.apache.paimon.rest.RESTUtil;
import org.apache.paimon.rest.responses.ErrorResponse;

/** A REST catalog on loopback that demands a token, keeps a log, and fails as it is told to. */
final class RestServer {
    private static final Map<Integer, RestServer> running = new HashMap<>();
    private static final int PATIENCE_SECONDS = 60;

    private final HttpServer http;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final RestEndpoints endpoints;
    private final List<Map<String, Object>> log = new ArrayList<>();
    private final List<Request> faults = new ArrayList<>();
    private final Semaphore held = new Semaphore(0);
    private final Semaphore released = new Semaphore(0);
    private final Semaphore resumed = new Semaphore(0);

    private RestServer(Request request) throws IOException {
        // Otherwise each reply waits for the acknowledgement of its headers.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        endpoints = new RestEndpoints((FileSystemCatalog) request.catalog(), request);
        http = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        http.createContext("/", this::serve);
        http.setExecutor(threads);
        http.start();
    }

    static int start(Request request) throws IOException {
        RestServer server = new RestServer(request);
        running.put(server.http.getAddress().getPort(), server);
        return server.http.getAddress().getPort();
    }

    static Object control(Request request) throws Exception {
        RestServer server = running.get(request.get("port").intValue());
        switch (request.text("command")) {
            case "configure":
                server.endpoints.settings = request;
                return null;
            case "add_fault":
                server.addFault(request);
                return null;
            case "await_held":
                return server.held.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS);
            case "release":
                server.released.release();
                return server.resumed.tryAcquire(PATIENCE_SECONDS, TimeUnit.SECONDS);
            case "take_log":
                return server.takeLog();
            case "stop":
                server.http.stop(0);
                server.threads.shutdownNow();
                return null;
            default:
                throw new IllegalArgumentException("unknown command " + request.text("command"));
        }
    }

    private synchronized void addFault(Request fault) {
        faults.add(fault);
    }

    private synchronized List<Map<String, Object>> takeLog() {
        List<Map<String, Object>> taken = new ArrayList<>(log);
        log.clear();
        return taken;
    }

    /** Returns the fault that the request meets, or null. */
    private synchronized Request admit(HttpExchange exchange, String body) {
        String line = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
        log.add(Map.of("line", line, "headers", exchange.getRequestHeaders(), "body", body));
        for (int i = 0; i < faults.size(); i++) {
            if (line.matches(faults.get(i).text("pattern"))) {
                return faults.remove(i);
            }
        }
        return null;
    }

    /** An exchange that is closed before a reply has begun cuts the connection. */
    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body =
                    new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
            Request fault = admit(exchange, body);
            if (fault == null) {
                send(exchange, answer(exchange, body));
            } else {
                misbehave(exchange, body, fault);
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }

    private void misbehave(HttpExchange exchange, String body, Request fault)
            throws IOException, InterruptedException {
        Object answer = null;
        boolean wasHeld = false;
        for (String step : fault.texts("steps")) {
            switch (step) {
                case "act":
                    answer = answer(exchange, body);
                    break;
                case "reply":
                    send(exchange, answer);
                    break;
                case "say":
                    fault.textMap("headers").forEach(exchange.getResponseHeaders()::add);
                    send(exchange, fault.get("status").intValue(), fault.text("body"));
                    break;
                case "cut":
                    // Half a reply, so that the client's library does not ask again by itself.
                    exchange.sendResponseHeaders(200, 2);
                    exchange.getResponseBody().write('{');
                    exchange.getResponseBody().flush();
                    exchange.close();
                    break;
                case "hold":
                    held.release();
                    released.acquire();
                    wasHeld = true;
                    break;
                default:
                    throw new IllegalArgumentException("unknown step " + step);
            }
        }
        if (wasHeld) {
            resumed.release();
        }
    }

    private Object answer(HttpExchange exchange, String body) {
        String given = exchange.getRequestHeaders().getFirst("Authorization");
        String token = endpoints.settings.text("token");
        if (token != null && !("Bearer " + token).equals(given)) {
            // As a careless server might, it repeats what it got.
            return RestEndpoints.error(401, null, "unknown credentials: " + given);
        }

        List<String> path = new ArrayList<>();
        for (String part : exchange.getRequestURI().getRawPath().split("/")) {
            path.add(RESTUtil.decodeString(part));
        }
        if (path.size() < 3 || !path.get(1).equals("v1")) {
            return RestEndpoints.error(404, null, "no such endpoint");
        }
        Map<String, String> query = new HashMap<>();
        String rawQuery = exchange.getRequestURI().getRawQuery();
        for (String pair : rawQuery == null ? new String[0] : rawQuery.split("&")) {
            String[] sides = pair.split("=", 2);
            query.put(sides[0], RESTUtil.decodeString(sides[1]));
        }
        return endpoints.answer(
                exchange.getRequestMethod(), path.subList(2, path.size()), query, body);
    }

    private static void send(HttpExchange exchange, Object answer) throws IOException {
        send(exchange, answer instanceof ErrorResponse error ? error.getCode() : 200,
                answer == null ? "" : RESTApi.toJson(answer));
    }

    private static void send(HttpExchange exchange, int status, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }
}
