package sextant.kotlin;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers one request after another, in the framing of LSP. A request's method is an operation. */
public final class Main {
  private static final Gson GSON = new Gson();

  /** What an operation takes. Each reads only some of the fields. Offsets count UTF-16 units. */
  static final class Request {
    /** Names the state of the files. The changed ones are those written or removed since the last answer. */
    long version;
    List<Model.Module> modules;
    List<String> changed;
    List<String> files;
    List<String> texts;
    String file;
    int offset;
    /** The names to look at, and the keys of the declarations to look for. */
    Set<String> words;
    Set<String> keys;
    /** Those of the declarations that the ones in keys override. */
    Set<String> overridden;
    /** Set to look at operators and the other calls that name nothing. */
    boolean implicit;
    boolean destructuring;
  }

  private Main() {}

  public static void main(String[] args) throws IOException {
    InputStream input = new BufferedInputStream(System.in);
    OutputStream output = System.out;
    System.setOut(System.err);
    Model model = new Model();
    for (String message = read(input); message != null; message = read(input)) {
      JsonObject call = GSON.fromJson(message, JsonObject.class);
      if (!call.has("id")) {
        continue;
      }
      JsonObject reply = new JsonObject();
      reply.addProperty("jsonrpc", "2.0");
      reply.add("id", call.get("id"));
      try {
        Request request = GSON.fromJson(call.get("params"), Request.class);
        model.update(request.version, request.modules, request.changed);
        reply.add("result", GSON.toJsonTree(run(model, call.get("method").getAsString(), request)));
      } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError failure) {
        failure.printStackTrace();
        reply.add("error", GSON.toJsonTree(Map.of("code", -32603, "message", failure.toString())));
      }
      byte[] body = GSON.toJson(reply).getBytes(StandardCharsets.UTF_8);
      output.write(("Content-Length: " + body.length + "\r\n\r\n").getBytes(StandardCharsets.US_ASCII));
      output.write(body);
      output.flush();
    }
    Runtime.getRuntime().halt(0); // The compiler's threads would keep the JVM alive.
  }

  /** Returns null at the end of the input. */
  private static String read(InputStream input) throws IOException {
    StringBuilder header = new StringBuilder();
    while (header.indexOf("\r\n\r\n") < 0) {
      int next = input.read();
      if (next < 0) {
        return null;
      }
      header.append((char) next);
    }
    int length = Integer.parseInt(header.toString().replaceAll("(?s).*Content-Length: (\\d+).*", "$1"));
    return new String(input.readNBytes(length), StandardCharsets.UTF_8);
  }

  private static Object run(Model model, String operation, Request request) {
    return switch (operation) {
      case "outline" -> Outlines.of(model, request.files, request.texts);
      case "problems" -> request.files.stream().map(file -> Problems.in(model.file(file))).toList();
      case "stubs" -> request.files.stream().map(file -> Stubs.of(model.file(file))).toList();
      case "references" -> request.files.stream().map(file -> References.in(model.file(file), request)).toList();
      case "select" -> Selection.at(model.file(request.file), request.offset);
      case "type" -> Selection.typeAt(model.file(request.file), request.offset);
      case "above" -> Hierarchies.above(model.file(request.file), request.offset);
      case "below" -> request.files.stream().flatMap(file -> Hierarchies.below(model.file(file), request).stream()).toList();
      case "counterparts" -> request.files.stream().flatMap(file -> Counterparts.in(model.file(file), request.words).stream()).toList();
      case "complete" -> Completions.at(model.file(request.file), request.offset);
      case "parameters" -> Signatures.declaredAt(model.file(request.file), request.offset);
      default -> throw new IllegalArgumentException("unknown operation " + operation);
    };
  }
}
