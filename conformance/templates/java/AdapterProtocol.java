// Speaks the adapter protocol: one JSON message a line, on stdin and stdout. `core` and `clock` need no change here.
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonElement;
import com.google.gson.ToNumberPolicy;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

class AdapterProtocol {
    record Message(String type, String id, String op, String verb, String tool, List<JsonElement> styles,
            Map<String, Object> args, Map<String, Object> options, Map<String, String> env, double nowMs,
            boolean realTime) {}

    static final Gson JSON =
            new GsonBuilder().serializeNulls().setObjectToNumberStrategy(ToNumberPolicy.BIG_DECIMAL).create();
    private static final PrintStream OUT = new PrintStream(System.out, true, UTF_8);

    static List<String> capabilities = Adapter.CAPABILITIES;

    static void send(Map<String, ?> message) {
        OUT.print(JSON.toJson(message) + "\n");
    }

    /**
     * Java has no way to set a variable, so this opens the read-only map that System.getenv reads. That needs
     * --add-opens java.base/java.util=ALL-UNNAMED. A new JVM for each call would hide state that leaks between calls.
     */
    @SuppressWarnings("unchecked")
    private static Map<String, String> writableEnvironment() throws ReflectiveOperationException {
        var inner = Collections.unmodifiableMap(new HashMap<>()).getClass().getDeclaredField("m");
        inner.setAccessible(true);
        return (Map<String, String>) inner.get(System.getenv());
    }

    static void serve() throws Exception {
        System.setOut(System.err); // so that System.out goes to the log
        var environment = writableEnvironment();
        var calls = new HashMap<String, AdapterCall>(); // by id, and kept: `time` may come for a call that has ended
        var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            var message = JSON.fromJson(line, Message.class);
            var known = calls.get(message.id());
            if (message.type().equals("hello")) {
                if (message.realTime()) capabilities = capabilities.stream().filter(name -> !name.equals("clock")).toList();
                send(Map.of("type", "hello", "protocol", 1, "name", Adapter.NAME, "version", Adapter.VERSION,
                        "capabilities", capabilities));
            } else if (message.type().equals("run")) {
                // The variables stay until the next call, so that work which the port leaves running can still show.
                environment.clear();
                message.env().forEach((name, value) -> {
                    if (!value.contains("\0")) environment.put(name, value); // no process can hold a NUL
                });
                var call = new AdapterCall(message);
                calls.put(message.id(), call);
                call.start();
            } else if (message.type().equals("time") && known != null && known.clock != null) {
                known.clock.moveTo(message.nowMs());
            } else if (message.type().equals("cancel") && known != null) {
                known.cancel();
            }
        }
        System.exit(0); // even if the port has left a thread running
    }
}
