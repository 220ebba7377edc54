package sextant.maven;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads how Surefire would run a project's tests, and what of that only Maven can do. */
final class Testing {
  /** These settings change neither which tests run nor what they see. */
  private static final List<String> HARMLESS =
      Arrays.asList(
          "trimStackTrace", "redirectTestOutputToFile", "useFile", "printSummary", "reportFormat", "runOrder", "useModulePath",
          "useSystemClassLoader", "failIfNoTests", "forkedProcessTimeoutInSeconds", "testFailureIgnore");

  private static final String BEFORE_TESTS = "(generate|process)-.*|compile|test-compile|test";
  /** These plugins only check, report, tidy the sources or describe the jar. */
  private static final String BYSTANDERS = ".*(enforcer|checkstyle|spotless|formatter|fmt|pmd|spotbugs|rat|sniffer|"
      + "javaformat|impsort|sortpom|tidy|whitespace|modernizer|cyclonedx|javadoc|maven-source|"
      + "jacoco|license|japicmp|forbiddenapis|resources|compiler|surefire).*";

  private final MavenProject project;
  private final Report.Unit unit;

  private Testing(MavenProject project, Report.Unit unit) {
    this.project = project;
    this.unit = unit;
  }

  static void describe(MavenProject project, Report.Unit unit, boolean test) {
    Testing testing = new Testing(project, unit);
    unit.running.classes = test ? project.getBuild().getTestOutputDirectory() : project.getBuild().getOutputDirectory();
    Resources.describe(project, test ? project.getTestResources() : project.getResources(), unit.running);
    for (Plugin plugin : project.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        boolean copies = execution.getGoals().contains("copy-resources");
        if (String.valueOf(execution.getPhase()).matches(BEFORE_TESTS) && (copies || !plugin.getArtifactId().matches(BYSTANDERS))) {
          unit.running.needs.add(plugin.getArtifactId());
        }
      }
    }
    if (test) {
      testing.readSurefire();
    }
  }

  private void readSurefire() {
    Report.Running running = unit.running;
    running.reports = new File(project.getBuild().getDirectory(), "surefire-reports").getPath();
    running.argLine = project.getProperties().getProperty("argLine", "");
    running.includes.addAll(Arrays.asList("**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"));
    for (String name : Arrays.asList("groups", "excludedGroups")) {
      running.properties.put("sextant." + name, project.getProperties().getProperty(name, ""));
    }
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-surefire-plugin");
    if (plugin == null) {
      return;
    }
    Object configuration = plugin.getConfiguration();
    for (PluginExecution execution : plugin.getExecutions()) {
      if (execution.getId().equals("default-test")) {
        configuration = execution.getConfiguration();
      } else {
        running.needs.add("the Surefire execution " + execution.getId());
      }
    }
    for (Xpp3Dom setting : configuration == null ? new Xpp3Dom[0] : ((Xpp3Dom) configuration).getChildren()) {
      if (!take(setting, running)) {
        running.needs.add("the Surefire setting " + setting.getName());
      }
    }
    // JaCoCo's plugin fills these in.
    running.argLine = running.argLine.replaceAll("[@$]\\{[\\w.]*[aA]rgLine}", "");
    String repository = project.getProperties().getProperty("settings.localRepository");
    running.argLine = running.argLine.replace("${settings.localRepository}", repository);
    if (running.argLine.matches("(?s).*[@$]\\{.*") || !plugin.getDependencies().isEmpty()) {
      running.needs.add("Surefire's own arguments or dependencies");
    }
    if (Arrays.asList("skipTests", "maven.test.skip", "test").stream().anyMatch(project.getProperties()::containsKey)) {
      running.needs.add("a property that chooses the tests");
    }
  }

  private boolean take(Xpp3Dom setting, Report.Running running) {
    switch (setting.getName()) {
      case "argLine":
        running.argLine = String.valueOf(setting.getValue() == null ? "" : setting.getValue());
        return true;
      case "reportsDirectory":
        running.reports = project.getBasedir().toPath().resolve(setting.getValue()).toString();
        return true;
      case "groups":
      case "excludedGroups":
        String tags = setting.getValue() == null ? "" : setting.getValue();
        running.properties.put("sextant." + setting.getName(), tags);
        return !tags.contains("${");
      case "systemPropertyVariables":
      case "systemProperties":
        return takeProperties(setting, running.properties);
      case "environmentVariables":
        return takeAll(setting, running.environment);
      case "includes":
        running.includes.clear();
        return takePatterns(setting, running.includes);
      case "excludes":
        return takePatterns(setting, running.excludes);
      default:
        return HARMLESS.contains(setting.getName());
    }
  }

  private static boolean takeAll(Xpp3Dom setting, Map<String, String> values) {
    for (Xpp3Dom entry : setting.getChildren()) {
      values.put(entry.getName(), entry.getValue() == null ? "" : entry.getValue());
    }
    return values.values().stream().noneMatch(value -> value.contains("${"));
  }

  /** Each is a property with a name and a value, or else an element of its own name. */
  private static boolean takeProperties(Xpp3Dom setting, Map<String, String> values) {
    Xpp3Dom flat = new Xpp3Dom(setting.getName());
    for (Xpp3Dom entry : setting.getChildren()) {
      boolean isPair = entry.getChild("name") != null && entry.getChild("value") != null;
      Xpp3Dom named = new Xpp3Dom(isPair ? entry.getChild("name").getValue() : entry.getName());
      named.setValue((isPair ? entry.getChild("value") : entry).getValue());
      flat.addChild(named);
    }
    return takeAll(flat, values);
  }

  private static boolean takePatterns(Xpp3Dom setting, List<String> patterns) {
    for (Xpp3Dom entry : setting.getChildren()) {
      String pattern = String.valueOf(entry.getValue()).trim().replaceAll("\\.(java|class|\\*)$", "");
      patterns.add(pattern.startsWith("**/") ? pattern : "**/" + pattern);
    }
    return patterns.stream().allMatch(pattern -> pattern.matches("[\\w*?/$]+"));
  }
}
