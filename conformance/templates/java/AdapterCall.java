// One call, from `run` to `result`, on a thread of its own. `core` and `clock` need no change here.
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;

class AdapterCall {
    /** Says what is still to write. */
    static class Unimplemented extends Exception {
        Unimplemented(String todo) {
            super("is not finished: " + todo);
        }
    }

    private static final Object CANCELLED = Map.of("code", "cancelled", "message", "cancelled");
    private static final List<String> RECORDS = List.of("files", "parts", "metadata");

    // The engine lives while the styles stay the same, so that state which leaks between calls shows.
    private static Adapter kept;
    private static List<String> keptStyles;

    final Map<String, Object> options;
    final Map<String, String> env;
    final AdapterClock clock;
    private final String id;
    private final Thread thread;
    private final List<Object> progress = new CopyOnWriteArrayList<>();
    private volatile boolean cancelled;

    AdapterCall(AdapterProtocol.Message message) {
        id = message.id();
        options = message.options();
        env = message.env();
        clock = AdapterProtocol.capabilities.contains("clock") ? new AdapterClock(id) : null;
        thread = new Thread(() -> answer(message));
    }

    void start() {
        thread.start();
    }

    void cancel() {
        cancelled = true;
        thread.interrupt();
    }

    void onProgress(String verb, String jobId, String status) {
        progress.add(Map.of("verb", verb, "jobId", jobId, "status", status));
        if (BigDecimal.valueOf(progress.size()).equals(options.get("cancelAfterProgress"))) cancel();
    }

    void onEvent(Map<String, ?> event) {
        AdapterProtocol.send(Map.of("type", "event", "id", id, "event", event));
    }

    private Object perform(AdapterProtocol.Message message) throws Exception {
        AdapterHost.latest = this;
        var styles = message.styles().stream().map(Object::toString).toList();
        if (!styles.equals(keptStyles)) {
            kept = new Adapter(styles, new AdapterHost());
            keptStyles = styles;
        }
        return switch (message.op()) {
            case "generate" -> withoutNulls(kept.generate(message.verb(), message.args(), this), false);
            case "tool" -> withoutNulls(kept.callTool(message.tool(), message.args(), this), false);
            case "tools" -> withoutNulls(kept.listTools(), true);
            default -> throw new Unimplemented("add the op " + message.op() + " to perform() in AdapterCall.java");
        };
    }

    /** A record has null where the spec leaves a key out. Other fields hold data, which keeps its nulls. */
    private static JsonElement withoutNulls(Object value, boolean atAnyDepth) {
        var tree = AdapterProtocol.JSON.toJsonTree(value);
        if (tree.isJsonArray()) {
            tree.getAsJsonArray().asList().replaceAll(item -> withoutNulls(item, atAnyDepth));
        } else if (tree.isJsonObject()) {
            var fields = tree.getAsJsonObject().asMap();
            fields.values().removeIf(JsonElement::isJsonNull);
            fields.replaceAll((key, item) ->
                    atAnyDepth || RECORDS.contains(key) ? withoutNulls(item, atAnyDepth) : item);
        }
        return tree;
    }

    private void answer(AdapterProtocol.Message message) {
        var answer = new HashMap<String, Object>(Map.of("type", "result", "id", id, "progress", progress));
        try {
            var result = AdapterProtocol.JSON.toJsonTree(perform(message));
            // A port that ignores the interrupt, and ends well, must not be reported as cancelled.
            if (cancelled && result instanceof JsonObject tool && new JsonPrimitive(true).equals(tool.get("isError"))) {
                answer.put("error", CANCELLED);
            } else {
                answer.put("result", result);
            }
        } catch (Unimplemented todo) {
            answer.put("error", Map.of("code", "unimplemented", "message", todo.getMessage()));
        } catch (Throwable error) {
            var text = Objects.toString(error.getMessage(), error.toString());
            answer.put("error", cancelled ? CANCELLED : Map.of("message", text)); // `safety` wants more fields here
        }
        AdapterProtocol.send(answer);
    }
}
