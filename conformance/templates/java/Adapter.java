// A mediaconform adapter. This file is yours: make its methods call your port.
// Put the port's jars in lib/, or the folders of its packages beside this file.
import java.util.List;
import java.util.Map;

/**
 * The engine, which serves many calls. A call is cancelled by interrupting its thread.
 * Arguments come as Map, List, String, Boolean and BigDecimal, which keeps every digit.
 * Return what Gson can write, such as your port's own record.
 *
 * <pre>
 * Give your port what it can use of `host`, which always speaks for the latest call:
 *   onProgress(verb, jobId, status)
 *   onEvent(Map.of("name", ...))      only later capabilities have events
 *   env                               the call's variables. System.getenv also sees these, and no others
 *   clock                             null until you declare "clock"; see AdapterClock.java
 * `call` has the same, for a port that takes them with each call. It also has:
 *   options.get("providerOptions")    for generate
 * </pre>
 */
public class Adapter {
    static final String NAME = "my-java-port", VERSION = "0.0.0";

    // Add "clock" once your port takes its time from host.clock.
    static final List<String> CAPABILITIES = List.of("core");

    final List<String> styles;

    /** Each style is JSON text, for your port to load as it loads a style's file. */
    Adapter(List<String> styles, AdapterHost host) throws Exception {
        // media = new MyPort(styles, update -> host.onProgress(update.verb(), update.jobId(), update.status()));
        this.styles = styles;
    }

    Object generate(String verb, Map<String, Object> args, AdapterCall call) throws Exception {
        throw todo("generate", "RESULT-2");
    }

    Object callTool(String name, Map<String, Object> args, AdapterCall call) throws Exception {
        throw todo("callTool", "TOOL-4");
    }

    Object listTools() throws Exception {
        throw todo("listTools", "TOOL-1");
    }

    static Exception todo(String method, String rule) {
        return new AdapterCall.Unimplemented(
                "make " + method + "() in Adapter.java call your port. See: mediaconform explain " + rule);
    }

    public static void main(String[] words) throws Exception {
        AdapterProtocol.serve();
    }
}
