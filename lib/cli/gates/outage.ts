/** The last line of a Markdown report in which every pin that does not stand has a transient error. */
export const OUTAGE_MARKER = "<!-- decisionscope: outage -->";
