package sextant.processors;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.Processor;
import javax.annotation.processing.RoundEnvironment;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import javax.tools.Diagnostic;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** One run of javac that only processes annotations. */
final class Run {
  private final Host.Request request;
  private final Host.Reply reply;
  private final File classes;

  Run(Host.Request request, Host.Reply reply) {
    this.request = request;
    this.reply = reply;
    this.classes = new File(request.output, "classes");
  }

  void process(List<Processor> processors) throws IOException {
    File sources = new File(request.output, "sources");
    Files.createDirectories(sources.toPath());
    Files.createDirectories(classes.toPath());
    List<String> options = new ArrayList<>(request.options);
    Collections.addAll(options, "-proc:only", "-implicit:none", "-Xmaxerrs", "100000", "-Xmaxwarns", "100000");
    Collections.addAll(options, "-s", sources.getPath(), "-d", classes.getPath());
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    try (StandardJavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8)) {
      files.setLocation(StandardLocation.SOURCE_PATH, Collections.emptyList());
      JavaCompiler.CompilationTask task =
          javac.getTask(
              new StringWriter(),
              new WithResources(files),
              this::note,
              options,
              null,
              files.getJavaFileObjectsFromStrings(request.files));
      processors.add(0, new Witness());
      task.setProcessors(processors);
      task.call();
    }
  }

  /** Keeps what processors say. The compiler's own errors are the engine's to report. */
  private void note(Diagnostic<? extends JavaFileObject> diagnostic) {
    boolean error = diagnostic.getKind() == Diagnostic.Kind.ERROR;
    String code = String.valueOf(diagnostic.getCode());
    if (code.equals("compiler.err.proc.messager") || code.equals("compiler.warn.proc.messager")) {
      Host.Message message = new Host.Message();
      message.file = diagnostic.getSource() == null ? null : diagnostic.getSource().getName();
      message.offset = diagnostic.getPosition();
      message.error = error;
      message.text = diagnostic.getMessage(Locale.ROOT);
      reply.messages.add(message);
    } else if (error && code.startsWith("compiler.err.proc.")) {
      reply.failure = diagnostic.getMessage(Locale.ROOT);
    }
  }

  /** Tells whether processing began, which it does not after a syntax error. */
  private final class Witness extends AbstractProcessor {
    @Override
    public Set<String> getSupportedAnnotationTypes() {
      return Collections.singleton("*");
    }

    @Override
    public SourceVersion getSupportedSourceVersion() {
      return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
      reply.ran = true;
      return false;
    }
  }

  /** A build copies the resources beside the classes, where processors read them. This copies those asked for. */
  private final class WithResources extends ForwardingJavaFileManager<JavaFileManager> {
    WithResources(JavaFileManager files) {
      super(files);
    }

    @Override
    public FileObject getFileForOutput(Location location, String packageName, String name, FileObject sibling)
        throws IOException {
      FileObject wanted = super.getFileForOutput(location, packageName, name, sibling);
      String relative = packageName.replace('.', '/') + "/" + name;
      File copy = new File(classes, relative);
      for (String dir : location == StandardLocation.CLASS_OUTPUT ? request.resources : new ArrayList<String>()) {
        File resource = new File(dir, relative);
        reply.inputs.add(resource.getPath());
        if (resource.isFile() && !copy.exists()) {
          Files.createDirectories(copy.getParentFile().toPath());
          Files.copy(resource.toPath(), copy.toPath());
        }
      }
      return wanted;
    }
  }
}
