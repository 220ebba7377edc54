package sextant.plugin;

import java.util.List;
import org.eclipse.jdt.core.dom.ASTNode;

/** A list in parentheses. It is rewritten with the line breaks that it has. */
record Items(ChangeSignature change, List<ASTNode> present, int opening) {
  /** Returns an item as it has been edited, with the comments that go with it. */
  static String text(Draft draft, ASTNode item) {
    return draft.edited(start(draft, item), end(draft, item));
  }

  /** A block comment on an item's line, between it and the comma, is part of it. */
  private static int start(Draft draft, ASTNode item) {
    int start = item.getStartPosition();
    int blank = start;
    while (draft.code.charAt(blank - 1) == ' ' && draft.source.charAt(blank - 1) != '\n') {
      blank--;
    }
    String before = draft.source.substring(blank, start).stripLeading();
    return before.startsWith("/*") ? start - before.length() : start;
  }

  private static int end(Draft draft, ASTNode item) {
    int end = Draft.end(item);
    int blank = end;
    while (draft.code.charAt(blank) == ' ' && draft.source.charAt(blank) != '\n') {
      blank++;
    }
    String after = draft.source.substring(end, blank).stripTrailing();
    return after.endsWith("*/") ? end + after.length() : end;
  }

  void write(List<String> items) {
    Draft draft = change.draft;
    if (present.isEmpty()) {
      draft.replace(opening + 1, opening + 1, String.join(", ", items));
      return;
    }
    int first = start(draft, present.getFirst());
    int last = end(draft, present.getLast());
    int open = draft.code.lastIndexOf('(', first - 1) + 1;
    int close = draft.code.indexOf(')', last);
    boolean commented = !(draft.source.substring(open, first) + draft.source.substring(last, close)).isBlank();
    StringBuilder list = new StringBuilder();
    String separator = ", ";
    for (int i = 0; i < Math.max(items.size(), present.size()); i++) {
      if (i > 0 && i < present.size()) {
        separator = draft.source.substring(end(draft, present.get(i - 1)), start(draft, present.get(i)));
        commented |= separator.contains("/");
      } else if (separator.contains("/")) {
        separator = "," + (separator.contains("\n") ? separator.substring(separator.lastIndexOf('\n')) : " ");
      }
      if (i < items.size()) {
        list.append(i > 0 ? separator : "").append(items.get(i));
      }
    }
    boolean appends = items.size() >= present.size();
    for (int i = 0; i < change.signature.names.size(); i++) {
      appends &= change.signature.indexOf(i) == i;
    }
    if (commented && !appends) {
      change.object(present.getFirst(), "a comment in the list would be lost, or end up on another item");
    }
    draft.replace(items.isEmpty() ? open : first, items.isEmpty() ? close : last, list.toString());
  }
}
