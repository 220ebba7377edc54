package sextant.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.InputLocation;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MavenPluginManager;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.DependencyResolutionResult;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.PlexusContainer;
import org.eclipse.aether.DefaultRepositorySystemSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.repository.WorkspaceReader;
import org.eclipse.aether.repository.WorkspaceRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResult;
import org.eclipse.aether.resolution.DependencyRequest;
import org.eclipse.aether.util.repository.SimpleResolutionErrorPolicy;

/**
 * Resolves the class path of each project. A dependency on a project of the same repository
 * resolves to its POM, which stands for its sources, so nothing need have been built.
 */
final class Reactor implements WorkspaceReader {
  /** The version of a project in a joined repository, which stands for every version. */
  private static final String ANY_VERSION = "*";

  private final PlexusContainer container;
  private final MavenSession maven;
  private final Main.Request request;
  private final Report report;
  private final DefaultRepositorySystemSession session;
  private final Map<String, File> poms = new HashMap<>();
  private final WorkspaceRepository repository = new WorkspaceRepository("sextant");

  Reactor(PlexusContainer container, MavenSession maven, Main.Request request, Report report) {
    this.container = container;
    this.maven = maven;
    this.request = request;
    this.report = report;
    request.siblings.forEach((name, pom) -> poms.put(name + ":" + pom.version, new File(pom.pom)));
    for (MavenProject project : maven.getAllProjects()) {
      poms.put(project.getGroupId() + ":" + project.getArtifactId() + ":" + project.getVersion(), project.getFile());
    }
    session = new DefaultRepositorySystemSession(maven.getRepositorySession()).setWorkspaceReader(this);
    // A failure of ours must not be remembered against the user's next build, nor theirs against us.
    session.setResolutionErrorPolicy(new SimpleResolutionErrorPolicy(false, false));
  }

  @Override
  public WorkspaceRepository getRepository() {
    return repository;
  }

  @Override
  public File findArtifact(Artifact artifact) {
    String prefix = artifact.getGroupId() + ":" + artifact.getArtifactId() + ":";
    return poms.getOrDefault(prefix + artifact.getBaseVersion(), poms.get(prefix + ANY_VERSION));
  }

  @Override
  public List<String> findVersions(Artifact artifact) {
    String prefix = artifact.getGroupId() + ":" + artifact.getArtifactId() + ":";
    List<String> versions = new ArrayList<>();
    poms.keySet().stream().filter(key -> key.startsWith(prefix)).forEach(key -> versions.add(key.substring(prefix.length())));
    versions.remove(ANY_VERSION);
    return versions;
  }

  void read() throws Exception {
    for (MavenProject project : maven.getAllProjects()) {
      report.covered.add(project.getFile().getPath());
      for (MavenProject parent = project.getParent(); parent != null; parent = parent.getParent()) {
        report.inputs.add(parent.getFile() != null ? parent.getFile().getPath() : localPath(new DefaultArtifact(parent.getId())));
      }
      if (!project.getPackaging().equals("pom")) {
        System.out.println("[sextant] resolving the dependencies of " + project.getArtifactId());
        read(project);
      }
    }
  }

  private void read(MavenProject project) throws Exception {
    DependencyResolutionResult result;
    try {
      result = container.lookup(ProjectDependenciesResolver.class).resolve(new DefaultDependencyResolutionRequest(project, session));
    } catch (DependencyResolutionException e) {
      result = e.getResult();
      reportFailures(project, e);
    }
    addLateProperties(project, result.getResolvedDependencies());
    Report.Unit main = unit(project, false);
    Report.Unit test = unit(project, true);
    test.classpath.add(main.outputs.get(0));
    for (Dependency dependency : result.getResolvedDependencies()) {
      Artifact artifact = dependency.getArtifact();
      String entry = artifact.getFile().getPath();
      if (findArtifact(artifact) != null) {
        entry = Compilation.output(artifact.getFile(), artifact.getClassifier().equals("tests"));
      } else if (!artifact.getExtension().equals("jar")) {
        continue;
      } else if (artifact.isSnapshot()) {
        report.inputs.add(entry.replaceAll("\\.jar$", ".pom"));
      }
      if (artifact.getFile().toPath().normalize().toString().equals(request.sourcesOf)) {
        fetchSources(project, artifact);
      }
      test.classpath.add(entry);
      if (dependency.getScope().equals("runtime")) {
        main.running.classpath.add(entry);
      } else if (!dependency.getScope().equals("test")) {
        main.classpath.add(entry);
      }
    }
    Collections.addAll(report.units, main, test);
  }

  /** Adds the properties that Maven has only once plugins run. */
  private void addLateProperties(MavenProject project, List<Dependency> dependencies) {
    project.getProperties().putIfAbsent("settings.localRepository", session.getLocalRepository().getBasedir().getPath());
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-dependency-plugin");
    if (plugin == null || plugin.getExecutions().stream().noneMatch(execution -> execution.getGoals().contains("properties"))) {
      return;
    }
    for (Dependency dependency : dependencies) {
      Artifact artifact = dependency.getArtifact();
      if (findArtifact(artifact) == null) {
        project.getProperties().put(RepositoryUtils.toArtifact(artifact).getDependencyConflictId(), artifact.getFile().getPath());
      }
    }
  }

  private Report.Unit unit(MavenProject project, boolean test) throws Exception {
    Compilation compilation = new Compilation(project, test);
    Report.Unit unit = compilation.unit();
    Testing.describe(project, unit, test, maven.getUserProperties());
    new Lifecycle(project, container.lookup(MavenPluginManager.class), session).addNeeds(unit.running.needs, test);
    unit.formatter = Formatting.describe(project, outermost(project));
    if (!compilation.toolchain().isEmpty()) {
      container.lookup(ToolchainManager.class).getToolchains(maven, "jdk", compilation.toolchain()).stream()
          .map(toolchain -> toolchain.findTool("javac"))
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(javac -> unit.jdk = new File(javac).getParentFile().getParent());
    }
    if (!compilation.processors().isEmpty()) {
      resolveProcessors(project, compilation.processors(), unit);
    }
    return unit;
  }

  /** Returns the folder of the whole build, or the project's if it lies outside. */
  private File outermost(MavenProject project) {
    File top = maven.getRequest().getMultiModuleProjectDirectory();
    return project.getBasedir().toPath().startsWith(top.toPath()) ? top : project.getBasedir();
  }

  private void resolveProcessors(MavenProject project, List<Dependency> processors, Report.Unit unit) throws Exception {
    CollectRequest wanted = new CollectRequest(processors, null, project.getRemoteProjectRepositories());
    try {
      DependencyRequest resolution = new DependencyRequest(wanted, null);
      for (ArtifactResult result : container.lookup(RepositorySystem.class).resolveDependencies(session, resolution).getArtifactResults()) {
        File file = result.getArtifact().getFile();
        unit.processing.path.add(findArtifact(result.getArtifact()) == null ? file.getPath() : Compilation.output(file, false));
      }
    } catch (org.eclipse.aether.resolution.DependencyResolutionException e) {
      report.fail(project.getFile(), 0, 0, "The annotation processors cannot be resolved: " + e.getMessage());
    }
  }

  private void fetchSources(MavenProject project, Artifact library) throws Exception {
    Artifact sources = new DefaultArtifact(library.getGroupId(), library.getArtifactId(), "sources", "jar", library.getVersion());
    container.lookup(RepositorySystem.class).resolveArtifact(session, new ArtifactRequest(sources, project.getRemoteProjectRepositories(), null));
  }

  private void reportFailures(MavenProject project, DependencyResolutionException failure) {
    List<Dependency> missing = failure.getResult().getUnresolvedDependencies();
    for (Dependency dependency : missing) {
      Artifact artifact = dependency.getArtifact();
      report.inputs.add(localPath(artifact));
      List<Exception> causes = failure.getResult().getResolutionErrors(dependency);
      String cause = causes.isEmpty() ? "" : ": " + causes.get(causes.size() - 1).getMessage();
      report.fail(project.getFile(), lineOf(project, artifact), 0, "The dependency " + artifact + " cannot be resolved" + cause);
    }
    if (missing.isEmpty()) {
      Throwable cause = failure;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      report.fail(project.getFile(), 0, 0, failure.getMessage() + ": " + cause.getMessage());
    }
  }

  private static int lineOf(MavenProject project, Artifact artifact) {
    for (org.apache.maven.model.Dependency declared : project.getDependencies()) {
      InputLocation location = declared.getLocation("");
      if (declared.getArtifactId().equals(artifact.getArtifactId())
          && location != null
          && project.getFile().getPath().equals(location.getSource().getLocation())) {
        return location.getLineNumber();
      }
    }
    return 0;
  }

  private String localPath(Artifact artifact) {
    String path = session.getLocalRepositoryManager().getPathForLocalArtifact(artifact);
    return new File(session.getLocalRepository().getBasedir(), path).getPath();
  }
}
