package sextant.processors;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import javax.annotation.processing.Processor;
import javax.tools.ToolProvider;

/**
 * Runs annotation processors for Sextant. Each line of its input is a request in JSON, and gets one
 * line in reply. The Go types of the same names say what each field means.
 *
 * <p>It runs on the JDK that the user builds with, so it keeps to Java 8.
 */
public final class Host {
  static final class Request {
    List<String> path;
    List<String> names;
    List<String> options;
    List<String> files;
    List<String> resources = new ArrayList<>();
    String output;
  }

  static final class Reply {
    final List<String> annotations = new ArrayList<>();
    final List<Message> messages = new ArrayList<>();
    final List<String> inputs = new ArrayList<>();
    boolean ran;
    String failure;
  }

  static final class Message {
    String file;
    long offset;
    boolean error;
    String text;
  }

  /** Loaders of jars are kept, since a processor's first run takes seconds and later ones far less. */
  private static final Map<String, URLClassLoader> LOADERS = new HashMap<>();

  private Host() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream replies = new PrintStream(System.out, true, "UTF-8");
    System.setOut(System.err); // Processors print.
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    Gson gson = new Gson();
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Reply reply = new Reply();
      try {
        serve(gson.fromJson(line, Request.class), reply);
      } catch (Exception | Error failure) {
        Throwable cause = failure;
        while (cause.getCause() != null) {
          cause = cause.getCause();
        }
        reply.failure = cause.toString();
      }
      replies.println(gson.toJson(reply));
    }
    System.exit(0);
  }

  private static void serve(Request request, Reply reply) throws Exception {
    StringBuilder key = new StringBuilder();
    List<URL> urls = new ArrayList<>();
    boolean onlyJars = true;
    for (String entry : request.path) {
      File file = new File(entry);
      urls.add(file.toURI().toURL());
      key.append(entry).append(' ').append(file.length()).append(' ').append(file.lastModified()).append('\n');
      onlyJars &= file.isFile();
    }
    URLClassLoader loader = LOADERS.get(key.toString());
    if (loader == null) {
      loader = new URLClassLoader(urls.toArray(new URL[0]), new CompilerClasses());
    }
    if (onlyJars) {
      LOADERS.put(key.toString(), loader);
    }
    try {
      Thread.currentThread().setContextClassLoader(loader);
      List<Processor> processors = load(loader, request.names);
      if (request.files == null) {
        processors.forEach(processor -> describe(processor, reply));
      } else {
        new Run(request, reply).process(processors);
      }
    } finally {
      if (!onlyJars) {
        loader.close();
      }
    }
  }

  private static List<Processor> load(ClassLoader loader, List<String> names) throws ReflectiveOperationException {
    List<Processor> processors = new ArrayList<>();
    if (names == null || names.isEmpty()) {
      ServiceLoader.load(Processor.class, loader).forEach(processors::add);
      return processors;
    }
    for (String name : names) {
      processors.add((Processor) loader.loadClass(name).getConstructor().newInstance());
    }
    return processors;
  }

  /** Lombok writes no source, so it is no reason for a run. */
  private static void describe(Processor processor, Reply reply) {
    if (processor.getClass().getName().startsWith("lombok.")) {
      return;
    }
    try {
      reply.annotations.addAll(processor.getSupportedAnnotationTypes());
    } catch (RuntimeException notInitialized) {
      reply.annotations.add("*");
    }
  }

  /** Shows processors the JDK and its compiler, and hides our Gson from those that bring their own. */
  private static final class CompilerClasses extends ClassLoader {
    CompilerClasses() {
      super(ToolProvider.getSystemJavaCompiler().getClass().getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("com.google.gson.")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }
  }
}
