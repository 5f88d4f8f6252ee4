// A mediaconform adapter. This file is yours: make its methods call your port.
// Put the port's jars in lib/, or the folders of its packages beside this file.
import java.util.List;
import java.util.Map;

/**
 * During a call, System.getenv sees the call's variables and no others. A call is cancelled by interrupting its thread.
 * Arguments come as Map, List, String, Boolean and BigDecimal, which keeps every digit.
 * Return what Gson can write, such as your port's own record.
 * Take from `call` what your port can use:
 *
 * <pre>
 * options.get("providerOptions")    for generate
 * onProgress(verb, jobId, status)
 * onEvent(Map.of("name", ...))      only later capabilities have events
 * env                               the same variables, for a port that takes them as a value
 * clock                             null until you declare "clock"; see AdapterClock.java
 * </pre>
 */
public class Adapter {
    static final String NAME = "my-java-port", VERSION = "0.0.0";

    // Add "clock" once your port takes its time from call.clock.
    static final List<String> CAPABILITIES = List.of("core");

    final List<String> styles;

    /** Each style is JSON text, for your port to load as it loads a style's file. */
    Adapter(List<String> styles) throws Exception {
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
