#include <algorithm>

#include "report/columns.h"
#include "report/page_style.h"
#include "report/picture.h"
#include "report/report.h"
#include "report/wording.h"

namespace cuemu::report {
namespace {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool special = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += special ? cat("&#", int{c}, ";") : std::string(1, c);
  }
  return html;
}

// All that the page has to say about one line of source.
struct Annotation {
  Counts counts;
  bool flagged = false;
  bool wasteful = false;
  std::string findings;
  std::string figures;
};

class Page {
 public:
  explicit Page(const Report& report) : report_(report) {
    if (report.kernels) kernels_ = *report.kernels;
    Counts total;
    for (const KernelProfile& kernel : kernels_) {
      total += kernel.total;
      annotate(kernel);
    }
    for (const Finding& finding : report.findings) annotate(finding);
    for (const Column& column : kColumns) {
      if (!column.figure(total).empty()) columns_.push_back(column);
    }
  }

  std::string html() const {
    const std::string title = escaped(report_.program);
    std::string page =
        cat("<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
            "<meta name='viewport' content='width=device-width, initial-scale=1'>"
            "<meta http-equiv='Content-Security-Policy' "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n<title>",
            title, " under cuemu</title>\n<style>", kPageStyle, "</style></head>\n<body><h1>",
            title, ": ", tally(report_.findings), "</h1>\n<p class='faint'>Run on cuemu",
            report_.checked ? "" : " with --no-check",
            ". Every figure is a count; none is a time.</p>\n");
    for (const Finding& finding : report_.findings) page += card(finding);
    if (!kernels_.empty()) page += kernel_table();
    for (const auto& [file, annotations] : files_) page += listing(file, annotations);
    return page + "</body></html>\n";
  }

 private:
  using Annotations = std::map<unsigned, Annotation>;

  // Null for the toolkit's files, which are not listed.
  Annotation* annotation_at(const Place& place) {
    if (!place.known() || author_of(place.file) != Author::Learner) return nullptr;
    return &files_[place.file][place.line];
  }

  void annotate(const KernelProfile& kernel) {
    for (const auto& [place, line] : kernel.lines) {
      Annotation* const annotation = annotation_at(place);
      if (annotation == nullptr) continue;
      annotation->counts += line.counts;
      if (kernels_.size() > 1 && !line.examples.empty()) {
        annotation->figures += cat("<p class='name faint'>", escaped(kernel.name), "</p>");
      }
      for (const Request& request : line.examples) {
        annotation->figures += to_figure(request);
        annotation->wasteful |= is_wasteful(request);
      }
    }
  }

  void annotate(const Finding& finding) {
    if (Annotation* const annotation = annotation_at(finding.place)) {
      annotation->flagged = true;
      annotation->findings += headline(finding) + "</div>";
    }
    if (Annotation* const annotation = annotation_at(finding.other)) annotation->flagged = true;
    for (const Note& note : finding.notes) {
      if (Annotation* const annotation = annotation_at(note.place)) {
        annotation->findings += cat("<div class='finding ", name_of(finding.severity), "'><p>",
                                    name_of(finding.kind), ": ", escaped(note.text), "</p></div>");
      }
    }
  }

  std::string anchor(const Place& place) const {
    return cat("f", std::distance(files_.begin(), files_.find(place.file)), "-", place.line);
  }

  std::string link(const Place& place) const {
    if (!place.known()) return {};
    const std::string name = escaped(to_string(place));
    if (!files_.contains(place.file)) return name + ": ";
    return cat("<a href='#", anchor(place), "'>", name, "</a>: ");
  }

  // Leaves its <div> open.
  static std::string headline(const Finding& finding, const std::string& place = {}) {
    const std::string_view severity = name_of(finding.severity);
    return cat("<div class='finding ", severity, "'><p>", place, "<b>", severity, ": ",
               name_of(finding.kind), ":</b> ", escaped(finding.message), "</p>");
  }

  std::string card(const Finding& finding) const {
    std::string html = headline(finding, link(finding.place));
    if (finding.culprit.has_thread) {
      html += cat("<p class='faint'>in ", escaped(to_string(finding.culprit)), "</p>");
    }
    for (const Note& note : finding.notes) {
      html += cat("<p>", link(note.place), escaped(note.text), "</p>");
    }
    return cat(html, "<p>Remedy: ", escaped(finding.advice.remedy),
               "</p><p class='faint'>Lesson: Samples/", finding.advice.lesson, "</p></div>\n");
  }

  std::string headings() const {
    std::string html;
    for (const Column& column : columns_) {
      html += cat("<th>", column.group, "<br>", column.heading, "</th>");
    }
    return html;
  }

  std::string cells(const Counts& counts) const {
    std::string html;
    for (const Column& column : columns_) html += cat("<td>", column.figure(counts), "</td>");
    return html;
  }

  std::string kernel_table() const {
    std::string html = cat("<h2>Kernels</h2><div class='scroll'><table class='kernels'><thead><tr>",
                           "<th></th><th>launches</th>", headings(), "</tr></thead>\n");
    for (const KernelProfile& kernel : kernels_) {
      html += cat("<tr><td class='name'>", escaped(kernel.name), "</td><td>", kernel.launches,
                  "</td>", cells(kernel.total), "</tr>\n");
    }
    return html + "</table></div>\n";
  }

  // The row under a line of source. Pictures of accesses that waste nothing start folded.
  std::string aside(const Annotation& annotation) const {
    std::string html = annotation.findings;
    if (!annotation.figures.empty()) {
      html +=
          cat(annotation.wasteful ? "<details open>" : "<details>",
              "<summary>where one warp's lanes land</summary>", annotation.figures, "</details>");
    }
    if (html.empty()) return {};
    return cat("<tr><td colspan='", columns_.size() + 1, "'></td><td class='aside'>", html,
               "</td></tr>\n");
  }

  std::string listing(const std::string& file, const Annotations& annotations) const {
    std::string html = cat("<h2>", escaped(short_path(file)), "</h2>");
    std::vector<std::string> lines = read_lines(file);
    const bool readable = !lines.empty();
    if (!readable) html += "<p class='faint'>The source could not be read.</p>";
    lines.resize(std::max<size_t>(lines.size(), annotations.rbegin()->first));

    html += cat("<div class='scroll'><table class='source'><thead><tr>", headings(),
                "<th>line</th><th></th></tr></thead>\n");
    const Annotation nothing;
    for (unsigned line = 1; line <= lines.size(); ++line) {
      const auto found = annotations.find(line);
      if (found == annotations.end() && !readable) continue;
      const Annotation& annotation = found == annotations.end() ? nothing : found->second;
      html +=
          cat("<tr id='", anchor({file, line}), annotation.flagged ? "' class='flagged'>" : "'>",
              cells(annotation.counts), "<td class='number'>", line, "</td><td class='code'>",
              escaped(lines[line - 1]), "</td></tr>\n", aside(annotation));
    }
    return html + "</table></div>\n";
  }

  const Report& report_;
  std::span<const KernelProfile> kernels_;
  std::vector<Column> columns_;  // those that some kernel has a figure for
  std::map<std::string, Annotations> files_;
};

}  // namespace

std::string to_html(const Report& report) { return Page(report).html(); }

}  // namespace cuemu::report
