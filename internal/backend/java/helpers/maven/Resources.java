package sextant.maven;

import java.io.File;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.Resource;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Reads how Maven would copy a project's resources. */
final class Resources {
  private static final List<String> UNDERSTOOD = Arrays.asList("encoding", "propertiesEncoding", "delimiters", "useDefaultDelimiters");

  private Resources() {}

  static void describe(MavenProject project, List<Resource> resources, Report.Running running) {
    for (Resource resource : resources) {
      File dir = project.getBasedir().toPath().resolve(resource.getDirectory()).toFile();
      String target = resource.getTargetPath();
      if (target == null && !resource.isFiltering()) {
        running.resources.add(dir.getPath());
      } else if (target != null && (new File(target).isAbsolute() || target.contains(".."))) {
        running.needs.add("resources that are copied out of the classes");
      } else if (dir.exists() && (target == null || !target.endsWith("META-INF"))) { // That is for a jar's notices.
        Report.Copy copy = new Report.Copy();
        copy.dir = dir.getPath();
        copy.target = target;
        copy.filtered = resource.isFiltering();
        copy.includes = resource.getIncludes();
        copy.excludes = resource.getExcludes();
        running.copies.add(copy);
      }
    }
    if (running.copies.stream().anyMatch(copy -> copy.filtered)) {
      readValues(project, running.filterValues);
      readSettings(project, running);
    }
  }

  private static void readValues(MavenProject project, Map<String, String> values) {
    project.getProperties().forEach((name, value) -> values.put(name.toString(), value.toString()));
    values.put("basedir", project.getBasedir().getPath());
    values.put("project.basedir", project.getBasedir().getPath());
    values.put("project.build.directory", project.getBuild().getDirectory());
    values.put("project.groupId", project.getGroupId());
    values.put("project.artifactId", project.getArtifactId());
    values.put("project.version", project.getVersion());
    values.put("project.name", project.getName());
  }

  private static void readSettings(MavenProject project, Report.Running running) {
    Plugin plugin = project.getPlugin("org.apache.maven.plugins:maven-resources-plugin");
    Xpp3Dom settings = plugin == null || plugin.getConfiguration() == null ? new Xpp3Dom("") : (Xpp3Dom) plugin.getConfiguration();
    if (!project.getBuild().getFilters().isEmpty()
        || !Arrays.stream(settings.getChildren()).allMatch(setting -> UNDERSTOOD.contains(setting.getName()))) {
      running.needs.add("the settings by which resources are filtered");
    }
    Xpp3Dom useDefaults = settings.getChild("useDefaultDelimiters");
    if (useDefaults == null || !"false".equals(useDefaults.getValue())) {
      running.delimiters.addAll(Arrays.asList("${*}", "@"));
    }
    for (Xpp3Dom list : settings.getChildren("delimiters")) {
      Arrays.stream(list.getChildren()).forEach(each -> running.delimiters.add(each.getValue() == null ? "${*}" : each.getValue()));
    }
  }
}
