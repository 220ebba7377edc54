package sextant.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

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
        } else if (mayGenerate(plugin, execution) && !unit.generators.contains(plugin.getArtifactId())) {
          unit.generators.add(plugin.getArtifactId());
        }
      }
    }
    if (compiler.getChild("annotationProcessorPaths") != null) {
      unit.generators.add("annotation processors");
      for (Xpp3Dom path : compiler.getChild("annotationProcessorPaths").getChildren()) {
        if (path.getChild("artifactId") == null || !path.getChild("artifactId").getValue().matches("lombok|error_prone_core|nullaway")) {
          unit.running.needs.add("annotation processors");
        }
      }
    }
    if ("true".equals(setting("parameters"))) {
      unit.arguments.add("-parameters");
    }
    Testing.describe(project, unit, test);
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

  /** A goal's own phase is not known without running it, so its name is the evidence. */
  private static boolean mayGenerate(Plugin plugin, PluginExecution execution) {
    String evidence = plugin.getArtifactId() + execution.getGoals() + execution.getPhase();
    return evidence.matches(".*(generate(-test)?-sources|generat[eo]r?\\b|codegen|templating|proto|antlr|javacc|jflex|"
        + "xjc|wsdl|avro|modello|kotlin|scala|groovy).*");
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

  private static List<String> values(Xpp3Dom configuration, String name) {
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
