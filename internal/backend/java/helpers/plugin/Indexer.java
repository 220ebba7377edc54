package sextant.plugin;

import org.eclipse.core.runtime.IPath;
import org.eclipse.jdt.core.search.SearchDocument;
import org.eclipse.jdt.core.search.SearchParticipant;
import org.eclipse.jdt.internal.core.JavaModelManager;
import org.eclipse.jdt.internal.core.index.Index;
import org.eclipse.jdt.internal.core.search.indexing.IndexManager;

/**
 * Indexes sources by their syntax alone. Eclipse's indexer also compiles each file that has a lambda
 * or a method reference, which takes most of a large project's start. We find those in syntax trees.
 */
final class Indexer extends IndexManager {
  /** Takes the place of Eclipse's indexer. That must come before the first project is made. */
  static void install() {
    JavaModelManager model = JavaModelManager.getJavaModelManager();
    if (!(model.indexManager instanceof Indexer)) {
      model.indexManager.shutdown();
      model.indexManager = new Indexer();
      model.indexManager.reset();
    }
  }

  @Override
  public void indexResolvedDocument(SearchDocument document, SearchParticipant participant, Index index, IPath location) {}
}
