package sextant.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.artifact.Artifact;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.graph.Dependency;
import org.eclipse.aether.graph.Exclusion;

/** Reads, from the configuration of its plugins, how a project compiles its code or its tests. */
final class Compilation {
  private final MavenProject project;
  private final boolean test;
  private final Xpp3Dom compiler;

  Compilation(MavenProject project, boolean test) {
    this.project = project;
    this.test = test;
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-compiler-plugin");
    Object configuration = plugin == null ? null : plugin.getConfiguration();
    String goal = test ? "testCompile" : "compile";
    // The usual execution comes first, unless the project has switched it off for one of its own.
    for (PluginExecution execution : plugin == null ? new ArrayList<PluginExecution>() : plugin.getExecutions()) {
      if (execution.getGoals().contains(goal) && !"none".equals(execution.getPhase())) {
        configuration = execution.getConfiguration();
        break;
      }
    }
    this.compiler = configuration == null ? new Xpp3Dom("configuration") : (Xpp3Dom) configuration;
  }

  /** Names the classes of a project on the class paths of others. */
  static String output(File pom, boolean test) {
    return pom.getPath() + (test ? "#test" : "#main");
  }

  Report.Unit unit() {
    Report.Unit unit = new Report.Unit();
    unit.name = project.getArtifactId() + (test ? " (tests)" : "");
    unit.buildFile = project.getFile().getPath();
    unit.outputs.add(output(project.getFile(), test));
    unit.level = setting("release");
    unit.release = unit.level != null;
    if (!unit.release) {
      unit.level = setting("source");
    }
    unit.encoding = first(value("encoding"), project.getProperties().getProperty("project.build.sourceEncoding"));
    unit.arguments.addAll(values(compiler, "compilerArgs"));
    if (value("compilerArgument") != null) {
      unit.arguments.add(value("compilerArgument").trim());
    }
    for (Xpp3Dom map : compiler.getChildren("compilerArguments")) {
      for (Xpp3Dom option : map.getChildren()) {
        if (option.getName().startsWith("A")) {
          unit.arguments.add("-" + option.getName() + (option.getValue() == null ? "" : "=" + option.getValue()));
        }
      }
    }
    if ("true".equals(setting("enablePreview"))) {
      unit.arguments.add("--enable-preview");
    }
    List<String> dirs = values(compiler, "compileSourceRoots");
    if (dirs.isEmpty() || dirs.get(0).contains("${")) {
      dirs = new ArrayList<>(test ? project.getTestCompileSourceRoots() : project.getCompileSourceRoots());
    }
    for (Plugin plugin : project.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        if (!test && execution.getGoals().stream().anyMatch(goal -> goal.matches("shade|unpack(-dependencies)?"))) {
          unit.bundles = true;
          unit.generators.add(plugin.getArtifactId());
        }
        if (execution.getGoals().contains(test ? "add-test-source" : "add-source")) {
          dirs.addAll(values((Xpp3Dom) execution.getConfiguration(), "sources"));
        }
      }
    }
    Generators.describe(project, unit, test);
    unit.kotlin = KotlinPlugin.describe(project, test);
    readProcessing(unit);
    if ("true".equals(setting("fork")) && setting("executable") != null) {
      unit.jdk = new File(setting("executable"), "../..").toPath().normalize().toString();
    }
    if ("true".equals(setting("parameters"))) {
      unit.arguments.add("-parameters");
    }
    // Plugins add their folders only when they run, but by convention they are in here.
    dirs.add(new File(project.getBuild().getDirectory(), test ? "generated-test-sources" : "generated-sources").getPath());
    for (String dir : dirs) {
      Report.Root root = new Report.Root();
      root.dir = project.getBasedir().toPath().resolve(dir).normalize().toString();
      root.test = test;
      root.includes = values(compiler, test ? "testIncludes" : "includes");
      root.excludes = values(compiler, test ? "testExcludes" : "excludes");
      unit.roots.add(root);
    }
    return unit;
  }

  private void readProcessing(Report.Unit unit) {
    unit.processing.names.addAll(values(compiler, "annotationProcessors"));
    unit.processing.searchesClasspath = processorPaths().length == 0;
    if (setting("proc") != null) {
      unit.arguments.add("-proc:" + setting("proc"));
    }
    String output = first(value(test ? "generatedTestSourcesDirectory" : "generatedSourcesDirectory"));
    if (output != null) {
      unit.processing.output = project.getBasedir().toPath().resolve(output).normalize().toString();
    }
  }

  private Xpp3Dom[] processorPaths() {
    Xpp3Dom paths = compiler.getChild("annotationProcessorPaths");
    return paths == null ? new Xpp3Dom[0] : paths.getChildren();
  }

  /** Returns the artifacts on the processor path, or none if they only check code or are Lombok. */
  List<Dependency> processors() {
    List<Dependency> dependencies = new ArrayList<>();
    for (Xpp3Dom path : processorPaths()) {
      String group = child(path, "groupId", "");
      String name = child(path, "artifactId", "");
      String version = child(path, "version", managedVersion(group, name));
      List<Exclusion> exclusions = new ArrayList<>();
      for (Xpp3Dom list : path.getChildren("exclusions")) {
        for (Xpp3Dom excluded : list.getChildren()) {
          exclusions.add(new Exclusion(child(excluded, "groupId", "*"), child(excluded, "artifactId", "*"), "*", "*"));
        }
      }
      Artifact artifact = new DefaultArtifact(group, name, child(path, "classifier", ""), "jar", version);
      dependencies.add(new Dependency(artifact, "runtime", false, exclusions));
    }
    if (dependencies.stream().allMatch(d -> d.getArtifact().getArtifactId().matches("lombok|error_prone_core|nullaway"))) {
      dependencies.clear();
    }
    return dependencies;
  }

  private String managedVersion(String group, String name) {
    List<org.apache.maven.model.Dependency> declared = new ArrayList<>();
    if (project.getDependencyManagement() != null) {
      declared.addAll(project.getDependencyManagement().getDependencies());
    }
    declared.addAll(project.getDependencies());
    return declared.stream()
        .filter(d -> d.getGroupId().equals(group) && d.getArtifactId().equals(name))
        .map(d -> d.getVersion())
        .findFirst()
        .orElse("");
  }

  /** Returns what the build asks of the JDK that compiles, which is nothing if that is Maven's own. */
  Map<String, String> toolchain() {
    Xpp3Dom wanted = compiler.getChild("jdkToolchain");
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-toolchains-plugin");
    for (PluginExecution execution : plugin == null ? new ArrayList<PluginExecution>() : plugin.getExecutions()) {
      Xpp3Dom configuration = (Xpp3Dom) execution.getConfiguration();
      if (wanted == null && configuration != null && configuration.getChild("toolchains") != null) {
        wanted = configuration.getChild("toolchains").getChild("jdk");
      }
    }
    Map<String, String> requirements = new HashMap<>();
    for (Xpp3Dom requirement : wanted == null ? new Xpp3Dom[0] : wanted.getChildren()) {
      requirements.put(requirement.getName(), requirement.getValue());
    }
    return requirements;
  }

  private static String child(Xpp3Dom parent, String name, String fallback) {
    Xpp3Dom child = parent.getChild(name);
    return child == null || child.getValue() == null ? fallback : child.getValue().trim();
  }

  private String setting(String name) {
    String forTests = "test" + Character.toUpperCase(name.charAt(0)) + name.substring(1);
    return first(
        test ? value(forTests) : null,
        test ? project.getProperties().getProperty("maven.compiler." + forTests) : null,
        value(name),
        project.getProperties().getProperty("maven.compiler." + name));
  }

  private String value(String name) {
    return compiler.getChild(name) == null ? null : compiler.getChild(name).getValue();
  }

  private static String first(String... values) {
    return Arrays.stream(values).filter(v -> v != null && !v.isEmpty() && !v.contains("${")).findFirst().orElse(null);
  }

  static List<String> values(Xpp3Dom configuration, String name) {
    List<String> values = new ArrayList<>();
    Xpp3Dom list = configuration == null ? null : configuration.getChild(name);
    for (Xpp3Dom item : list == null ? new Xpp3Dom[0] : list.getChildren()) {
      if (item.getValue() != null) {
        values.add(item.getValue().trim());
      }
    }
    return values;
  }
}
