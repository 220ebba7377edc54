package sextant.plugin;

import java.util.List;

/** Says why a request cannot be met. The codes are those of Sextant's errors. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  record Place(String file, int offset, String message) {}

  record Reason(String code, String message, String hint, List<String> candidates, List<Place> places) {}

  final transient Reason reason;

  Refusal(String code, String message, String hint) {
    this(code, message, hint, null);
  }

  Refusal(String code, String message, String hint, List<String> candidates) {
    reason = new Reason(code, message, hint, candidates, null);
  }

  /** Refuses for the code that conflicts with the edit. */
  Refusal(List<Place> places) {
    reason = new Reason("conflict", places.getFirst().message(), null, null, places);
  }
}
