package sextant.maven;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MavenPluginManager;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.eclipse.aether.RepositorySystemSession;

/** Finds the plugins that can change what tests see: all that `mvn test` would run, but for those known not to. */
final class Lifecycle {
  private static final List<String> MAIN_PHASES =
      Arrays.asList(
          "validate", "initialize", "generate-sources", "process-sources", "generate-resources", "process-resources",
          "compile", "process-classes");
  private static final List<String> TEST_PHASES =
      Arrays.asList(
          "generate-test-sources", "process-test-sources", "generate-test-resources", "process-test-resources",
          "test-compile", "process-test-classes", "test");

  // Each of these matches "prefix:goal".
  private static final String DONE_BY_SEXTANT =
      "(compiler|surefire|jacoco):.*|resources:(resources|testResources)|build-helper:add(-test)?-source|dependency:properties|"
          + "kotlin:(test-)?compile"; // Sextant has the build run wherever there is Kotlin.
  private static final String CHECKS =
      "(enforcer|checkstyle|pmd|spotbugs|findbugs|apache-rat|animal-sniffer|modernizer|japicmp|revapi|forbiddenapis|"
          + "duplicate-finder|dependency-check|versions):.*|dependency:(analyze.*|tree|list)|rewrite:dryRun.*";
  private static final String TIDIES =
      "(spotless|formatter|fmt|googleformatter|spring-javaformat|impsort|sortpom|tidy|whitespace|license|"
          + "git-build-hook|clean):.*";
  private static final String WRITES_METADATA =
      "(cyclonedx|spdx|javadoc|source|flatten|buildnumber|git-commit-id):.*|spring-boot:build-info|bundle:manifest|"
          + "build-helper:parse-version";
  private static final String TIDYING_RECIPE = "org\\.openrewrite\\.java\\.(RemoveUnusedImports|OrderImports|format\\.\\w+)";

  private final MavenProject project;
  private final MavenPluginManager plugins;
  private final RepositorySystemSession session;

  Lifecycle(MavenProject project, MavenPluginManager plugins, RepositorySystemSession session) {
    this.project = project;
    this.plugins = plugins;
    this.session = session;
  }

  /** Adds the plugins that the main code needs, or those that its tests need besides. */
  void addNeeds(Set<String> needs, boolean test) {
    for (Plugin plugin : project.getBuildPlugins()) {
      for (PluginExecution execution : plugin.getExecutions()) {
        for (String goal : execution.getGoals()) {
          if (needs.contains(plugin.getArtifactId()) || isHarmless(plugin, execution, goal)) {
            continue;
          }
          if (mayRunIn(test ? TEST_PHASES : MAIN_PHASES, plugin, execution, goal)) {
            needs.add(plugin.getArtifactId());
          }
        }
      }
    }
  }

  private boolean mayRunIn(List<String> phases, Plugin plugin, PluginExecution execution, String goal) {
    if (execution.getPhase() != null) {
      return phases.contains(execution.getPhase());
    }
    try {
      return phases.contains(plugins.getMojoDescriptor(plugin, goal, project.getRemotePluginRepositories(), session).getPhase());
    } catch (Exception unresolved) {
      return true; // Only the plugin's jar has the default phase of its goals.
    }
  }

  private static boolean isHarmless(Plugin plugin, PluginExecution execution, String goal) {
    String step = plugin.getArtifactId().replaceAll("^maven-|(-maven)?-plugin$", "") + ":" + goal;
    Xpp3Dom settings = execution.getConfiguration() == null ? new Xpp3Dom("") : (Xpp3Dom) execution.getConfiguration();
    if (step.matches("rewrite:run(NoFork)?")) {
      Xpp3Dom recipes = settings.getChild("activeRecipes");
      return recipes != null
          && recipes.getChildCount() > 0
          && Arrays.stream(recipes.getChildren()).allMatch(recipe -> String.valueOf(recipe.getValue()).matches(TIDYING_RECIPE));
    }
    if (step.equals("bnd:bnd-process")) {
      // It writes the manifest, and copies what its instructions tell it to. Without any here, they are in a file.
      Xpp3Dom instructions = settings.getChild("bnd");
      return instructions != null && !String.valueOf(instructions.getValue()).matches("(?is).*(-include|include-resource).*");
    }
    return step.matches(String.join("|", DONE_BY_SEXTANT, CHECKS, TIDIES, WRITES_METADATA));
  }
}
