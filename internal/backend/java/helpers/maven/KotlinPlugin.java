package sextant.maven;

import java.util.List;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads how kotlin-maven-plugin compiles a project's code or its tests. */
final class KotlinPlugin {
  private KotlinPlugin() {}

  /** Returns null if it does not. */
  static Report.Kotlin describe(MavenProject project, boolean test) {
    Plugin plugin = project.getPlugin("org.jetbrains.kotlin:kotlin-maven-plugin");
    if (plugin == null) {
      return null;
    }
    // As an extension, it adds its own executions and folders.
    Object configuration = plugin.getConfiguration();
    boolean compiles = plugin.isExtensions();
    for (PluginExecution execution : plugin.getExecutions()) {
      if (execution.getGoals().contains(test ? "test-compile" : "compile") && !"none".equals(execution.getPhase())) {
        configuration = execution.getConfiguration();
        compiles = true;
      }
    }
    if (!compiles) {
      return null;
    }
    Xpp3Dom settings = configuration == null ? new Xpp3Dom("") : (Xpp3Dom) configuration;
    Report.Kotlin kotlin = new Report.Kotlin();
    kotlin.version = plugin.getVersion();
    Xpp3Dom named = settings.getChild(test ? "testModuleName" : "moduleName");
    kotlin.moduleName = named != null ? named.getValue() : project.getArtifactId() + (test ? "_test" : "");
    List<String> dirs = Compilation.values(settings, "sourceDirs");
    if (plugin.isExtensions()) {
      dirs.add(test ? "src/test/kotlin" : "src/main/kotlin");
    }
    dirs.forEach(dir -> kotlin.dirs.add(project.getBasedir().toPath().resolve(dir).normalize().toString()));
    kotlin.arguments.addAll(Compilation.values(settings, "args"));
    addOption(kotlin, "-language-version", project, settings, "languageVersion");
    addOption(kotlin, "-api-version", project, settings, "apiVersion");
    kotlin.plugins.addAll(Compilation.values(settings, "compilerPlugins"));
    kotlin.plugins.replaceAll(name -> name.replace("kotlinx-", ""));
    for (String option : Compilation.values(settings, "pluginOptions")) {
      if (option.startsWith("all-open:")) {
        (option.contains(":preset=") ? kotlin.plugins : kotlin.openAnnotations).add(option.substring(option.indexOf('=') + 1));
      } else if (option.startsWith("no-arg:")) {
        kotlin.plugins.add(option.replace("no-arg:preset=", ""));
      }
    }
    return kotlin;
  }

  private static void addOption(Report.Kotlin kotlin, String option, MavenProject project, Xpp3Dom settings, String name) {
    String value = settings.getChild(name) != null
        ? settings.getChild(name).getValue() : project.getProperties().getProperty("kotlin.compiler." + name);
    if (value != null) {
      kotlin.arguments.add(option);
      kotlin.arguments.add(value.trim());
    }
  }
}
