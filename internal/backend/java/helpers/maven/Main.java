package sextant.maven;

import com.google.gson.Gson;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.maven.cli.MavenCli;
import org.apache.maven.eventspy.AbstractEventSpy;
import org.apache.maven.eventspy.EventSpy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenExecutionResult;
import org.apache.maven.model.building.ModelProblem;
import org.apache.maven.project.ProjectBuildingException;
import org.apache.maven.project.ProjectBuildingResult;
import org.codehaus.plexus.PlexusContainer;

/**
 * Runs Maven until it has read the projects, writes what it knows of them, and exits before any
 * plugin runs. The arguments are a request file, the report file, and Maven's own.
 *
 * <p>It runs on the JDK that the user builds with, so it keeps to Java 8.
 */
public final class Main extends MavenCli {
  private static final Gson GSON = new Gson();

  /** The repository's other POMs by "group:artifact", so that their sources stand in for jars. */
  static final class Request {
    Map<String, Sibling> siblings = new HashMap<>();
    /** If set, the jar whose sources are to be downloaded. */
    String sourcesOf;
    /** If set, the goals do run, and only their failure is reported. */
    boolean runsGoals;
  }

  static final class Sibling {
    String pom;
    String version;
  }

  private final Request request;
  private final Path output;

  private Main(Request request, Path output) {
    this.request = request;
    this.output = output;
  }

  public static void main(String[] arguments) {
    String request;
    try {
      request = new String(Files.readAllBytes(Paths.get(arguments[0])), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Main maven = new Main(GSON.fromJson(request, Request.class), Paths.get(arguments[1]));
    String[] rest = Arrays.copyOfRange(arguments, 2, arguments.length);
    System.exit(maven.doMain(rest, new File("").getAbsolutePath(), System.out, System.err));
  }

  @Override
  protected void customizeContainer(PlexusContainer container) {
    EventSpy spy =
        new AbstractEventSpy() {
          @Override
          public void onEvent(Object event) throws IOException {
            if (!request.runsGoals
                && event instanceof ExecutionEvent
                && ((ExecutionEvent) event).getType() == ExecutionEvent.Type.SessionStarted) {
              Report report = new Report();
              try {
                new Reactor(container, ((ExecutionEvent) event).getSession(), request, report).read();
              } catch (Exception e) {
                report = failure(e);
              }
              finish(report);
            } else if (event instanceof MavenExecutionResult
                && ((MavenExecutionResult) event).hasExceptions()) {
              finish(failure(((MavenExecutionResult) event).getExceptions().get(0)));
            } else if (event instanceof MavenExecutionResult) {
              finish(new Report());
            }
          }
        };
    container.addComponent(spy, EventSpy.class, "sextant");
  }

  private static Report failure(Throwable cause) {
    Report report = new Report();
    if (cause instanceof ProjectBuildingException
        && ((ProjectBuildingException) cause).getResults() != null) {
      for (ProjectBuildingResult result : ((ProjectBuildingException) cause).getResults()) {
        for (ModelProblem problem : result.getProblems()) {
          if (problem.getSeverity() != ModelProblem.Severity.WARNING) {
            boolean own = new File(problem.getSource()).isFile();
            File file = own ? new File(problem.getSource()) : result.getPomFile();
            report.fail(file, problem.getLineNumber(), problem.getColumnNumber(), problem.getMessage());
          }
        }
      }
    }
    if (report.failures.isEmpty()) {
      report.fail(null, 0, 0, cause.getMessage() == null ? cause.toString() : cause.getMessage());
    }
    return report;
  }

  private void finish(Report report) throws IOException {
    Files.write(output, GSON.toJson(report).getBytes(StandardCharsets.UTF_8));
    System.exit(0);
  }
}
