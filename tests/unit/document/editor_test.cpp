#include "gpuspec/document/editor.hpp"

#include <functional>
#include <span>

#include <doctest/doctest.h>

#include "gpuspec/document/writer.hpp"
#include "random_document.hpp"

using namespace gpuspec;
using namespace gpuspec::document;

namespace {

using Change = std::function<void(Node&)>;
using Action = Revision::Action;

std::string edited(const std::string& text, const Change& change) {
    const Source source("a.yaml", text);
    const Piece piece = split_documents(source).front();
    Node root = parse(source, piece).root;
    REQUIRE_MESSAGE(root.is_map(), text);
    change(root);
    const std::optional<Edit> edit = edit_document(source, piece, root);
    return edit ? apply_edit(text, *edit) : "no edit";
}

/// Sets the value at a path of keys.
Change put(std::string_view path, const Node& value) {
    return [=](Node& root) {
        const std::vector<std::string_view> keys = split(path, '.');
        Node* node = &root;
        for (const std::string_view key : std::span(keys).first(keys.size() - 1)) {
            node = &node->edit(key);
        }
        node->set(keys.back(), value);
    };
}

Change push(std::string_view key, const Node& item) {
    return [=](Node& root) { root.edit(key).push(item); };
}

std::string revised(const std::string& text, Action action, std::size_t index, const Node& root = {}) {
    const Source source("a.yaml", text);
    Diagnostics diagnostics;
    const std::string edited =
        FileEditor(source).finish({{action, split_documents(source)[index], root}}, diagnostics);
    return edited + (diagnostics.empty() ? "" : std::string(diagnostics.front().rule->name));
}

Node pair() {
    return Node::map({{"key", "gpu"}, {"values", Node::list({"1"})}});
}

}  // namespace

TEST_CASE("a changed value keeps its quotes, its anchor and its comment") {
    CHECK(edited("a:   old  # why\nb: 1\n", put("a", "new")) == "a:   new  # why\nb: 1\n");
    CHECK(edited("a: 'old'\n", put("a", "new")) == "a: 'new'\n");
    CHECK(edited("a: &x 1 # why\n", put("a", Node::number(2))) == "a: &x 2 # why\n");
    CHECK(edited("a: 1\nb: 'x'\n", put("a", "1")) == "a: '1'\nb: 'x'\n");
    CHECK(edited("a: >-  # why\n    old\nb: 1\n", put("a", "new")) == "a: >-  # why\n    new\nb: 1\n");
}

TEST_CASE("a long list in brackets goes on in further lines") {
    const std::string word(40, 'x');
    const Node words = Node::flow_list({word + "1", word + "2", word + "3"});
    const std::string first_line = "a: [" + word + "1, " + word + "2,\n";
    CHECK(edited("b: [y]\n", put("a", words)) == "b: [y]\n" + first_line + "    " + word + "3]\n");
    CHECK(edited("a: [" + word + "1]\n", put("a", words)) == first_line + "    " + word + "3]\n");
}

TEST_CASE("a list that fills several lines grows and shrinks by whole lines") {
    const std::string filled = "a: [b, c,\n  d, e,\n  f, g]\n";
    CHECK(edited(filled, put("a", Node::flow_list({"b", "c"}))) == "a: [b, c]\n");
    CHECK(edited(filled, put("a", Node::flow_list({"b", "c", "f", "g"}))) == "a: [b, c,\n  f, g]\n");
    CHECK(edited(filled, put("a", Node::flow_list({"b", "c", "e", "f"}))) == "a: [b, c,\n  e,\n  f]\n");
    const std::string word(60, 'x');
    CHECK(edited("a: [b,\n  c, d]\n", put("a", Node::flow_list({"b", "c", "d", word + "1", word + "2"}))) ==
          "a: [b,\n  c, d, " + word + "1,\n  " + word + "2]\n");
}

TEST_CASE("a new document goes below the licence, and above the comment on its neighbour") {
    CHECK(revised("# Copyright\n# Its terms\n\n# The job\na: 1\n", Action::InsertBefore, 0,
                  Node::map({{"b", "x"}})) == "# Copyright\n# Its terms\n\nb: x\n---\n# The job\na: 1\n");
}

TEST_CASE("a key that starts like a marker is none") {
    CHECK(revised("---a: 1\n", Action::InsertBefore, 0, Node::map({{"b", "x"}})) == "b: x\n---\n---a: 1\n");
    CHECK(revised("a: 1\n...b: 2\n", Action::Remove, 0).empty());
}

TEST_CASE("a JSON object whose first key shares its line with the brace joins a List") {
    const std::string list =
        revised("{\"a\": 1,\n \"b\": 2}\n", Action::InsertBefore, 0, Node::map({{"c", "x"}}));
    CHECK(to_json(parse_embedded(list)["items"], JsonLayout::OneLine) == R"([{"c":"x"},{"a":1,"b":2}])");
}

TEST_CASE("a lone carriage return neither ends a marker nor indents a comment") {
    CHECK(revised("a: 1\n...\rb: 2\n", Action::Remove, 0).empty());
    CHECK(revised("\r# a: 1\n\nb: 2\n", Action::InsertBefore, 0, Node::map({{"c", "x"}})) ==
          "c: x\n---\n\r# a: 1\n\nb: 2\n");
}

TEST_CASE("nor does it make a key of the brace that opens JSON") {
    CHECK(parse_embedded("\r{\"a: 1\nb: 2\n").is_missing());
    CHECK(parse_embedded("\r{\"a\": 1}\n") == Node::map({{"a", Node::number(1)}}));
    CHECK(parse_embedded("{\"a\": x}\n") == Node::map({{"a", "x"}}));
    CHECK(parse_embedded("{} # empty\n").is_map());
}

TEST_CASE("a brace in a last comment does not close a JSON object") {
    CHECK(revised("{\"a\": 1} # }\n", Action::InsertBefore, 0, Node::map({{"c", "x"}})) ==
          "{\"c\": \"x\"}\n{\"a\": 1} # }\n");
}

TEST_CASE("a last marker may lack its line feed") {
    CHECK(split_documents(Source("a.yaml", "a: 1\r\n---\r")).size() == 2);
}

TEST_CASE("objects in a row stay apart when one only looks like JSON") {
    const std::string text =
        revised(R"({"a": 1}{"b": 2, c: 3})", Action::Update, 1, Node::map({{"c", Node::number(3)}}));
    CHECK(text == "{\"a\": 1}{\n  \"c\": 3\n}\nwritten-anew");
    CHECK(revised(R"({"a": 1}{"b": x"y, c: 3})", Action::Update, 1, Node::map({{"c", Node::number(3)}})) ==
          text);
    CHECK(revised("{\"a\": 1 # one\n}\n{\"b\": 2}\n{\"c\": 3}\n", Action::Remove, 0) ==
          "{\"b\": 2}\n{\"c\": 3}\n");
}

TEST_CASE("the last of several objects in a row leaves the marker after it") {
    CHECK(revised("{\"a\": 1}\n{\"b\": 2}\n---\nc: 3\n", Action::Remove, 1) == "{\"a\": 1}\n---\nc: 3\n");
}

TEST_CASE("in any mix of JSON and YAML, a document comes or goes without joining its neighbours") {
    const auto objects_in = [](const std::string& text) {
        const Source source("a.yaml", text);
        std::vector<Node> objects;
        for (const Piece& piece : split_documents(source)) {
            const Parsed parsed = parse(source, piece);
            CHECK_FALSE(parsed.fault);
            std::ranges::move(objects_of(parsed.root), std::back_inserter(objects));
        }
        return objects;
    };
    const Strings parts{"y: 1\n", "{\"a\": 1}\n", "{\"a\": 1}\n{\"b\": 2}\n",
                        "{\"a\": 1}{\"b\": 2}{\"c\": 3}\n"};
    Strings texts;
    for (const std::string& first : parts) {
        for (const std::string& second : parts) {
            texts.push_back(join(Strings{first, second, "z: 1\n"}, "---\n"));
        }
    }
    const Node added = Node::map({{"new", "x"}});
    for (const std::string& text : texts) {
        const std::vector<Node> objects = objects_in(text);
        for (std::size_t index = 0; index < objects.size(); ++index) {
            INFO(text, index);
            const auto place = static_cast<std::ptrdiff_t>(index);
            std::vector<Node> fewer = objects;
            fewer.erase(fewer.begin() + place);
            CHECK(objects_in(revised(text, Action::Remove, index)) == fewer);
            std::vector<Node> more = objects;
            more.insert(more.begin() + place, added);
            CHECK(objects_in(revised(text, Action::InsertBefore, index, added)) == more);
        }
    }
}

TEST_CASE("new lines follow their neighbours") {
    CHECK(edited("a:\n    b:\n      - x\n", put("c", pair())) ==
          "a:\n    b:\n      - x\nc:\n    key: gpu\n    values:\n      - \"1\"\n");
    CHECK(edited("a:\n- key: 'x'\n", push("a", pair())) ==
          "a:\n- key: 'x'\n- key: 'gpu'\n  values:\n  - '1'\n");
    CHECK(edited("a:\n- { key: x }\n", push("a", pair())) ==
          "a:\n- { key: x }\n- { key: gpu, values: [\"1\"] }\n");
    CHECK(edited("a: {} # none\n", put("a.b", "c")) == "a: # none\n  b: c\n");
    CHECK(edited("a:\r\n  b: 1\r\n", put("a.c", "d")) == "a:\r\n  b: 1\r\n  c: d\r\n");
    CHECK(edited("a:\n  b: 1\n  # c: 2\n# next\nd: 1\n", [](Node& root) {
              root.entries().insert(root.entries().begin() + 1, {"x", "z"});
          }) == "a:\n  b: 1\n  # c: 2\nx: z\n# next\nd: 1\n");
}

TEST_CASE("a block string that ends the file keeps its value") {
    CHECK(edited("a: |\n  text", put("b", "c")) == "a: |\n  text\nb: c\n");
    CHECK(parse_embedded("a: |\n  text")["a"].text() == "text\n");
    CHECK(edited("a: 1\nb: 2", put("a", "c")) == "a: c\nb: 2");
}

TEST_CASE("what goes leaves its comments") {
    CHECK(edited("a: 1\n# above\nb:  # beside\n  c: 2  # within\nd: 3\n", put("b", {})) ==
          "a: 1\n# above\n# beside\n# within\nd: 3\n");
    CHECK(edited("l:\n- a: 1\n  b: 2\n", [](Node& root) { root.edit("l").items()[0].erase("a"); }) ==
          "l:\n- b: 2\n");
    CHECK(edited("m: { a: 1, b: 2 }\n", put("m.b", {})) == "m: { a: 1 }\n");
    CHECK(edited("m: {\n  a: 1,\n  b: 2  # two\n }\n", put("m.b", {})) == "m: {\n  a: 1\n  # two\n }\n");
}

TEST_CASE("an entry that is renamed or moved keeps its comments") {
    CHECK(edited("a: 1\n\"b\": 2  # two\nc: 3\n", [](Node& root) { root.entries()[1].key = "x"; }) ==
          "a: 1\n\"x\": 2  # two\nc: 3\n");
    CHECK(edited("a:\n  b: 1\n# above\nc: [ x ]  # beside\n", [](Node& root) {
              const Entry moved = root.entries()[1];
              root.erase("c");
              root.edit("a").entries().push_back(moved);
          }) == "a:\n  b: 1\n  # above\n  c: [ x ]  # beside\n");
}

TEST_CASE("a shared value changes only where it is meant to") {
    const std::string alias = "a: &x\n  n1: 'v'\nb: *x\n";
    CHECK(edited(alias, put("b.n2", "w")) == "a: &x\n  n1: 'v'\nb:\n  n1: 'v'\n  n2: w\n");
    CHECK(edited(alias, put("a.n1", "w")) == "a: &x\n  n1: 'w'\nb:\n  n1: 'v'\n");
    CHECK(edited(alias, [](Node& root) {
              put("a.n1", "w")(root);
              put("b.n1", "w")(root);
          }) == "a: &x\n  n1: 'w'\nb: *x\n");
    const std::string merge = "a: &x {p: 1, q: 2}\nb:\n  <<: *x\n  r: 3\n";
    CHECK(edited(merge, put("b.p", "w")) == merge + "  p: w\n");
    CHECK(edited(merge, put("a.p", "w")) == "a: &x {p: w, q: 2}\nb:\n  <<: *x\n  r: 3\n  p: 1\n");
    CHECK(edited(merge, put("b.p", {})) == "a: &x {p: 1, q: 2}\nb:\n  q: 2\n  r: 3\n");
}

TEST_CASE("JSON stays JSON, in its own layout") {
    CHECK(edited(R"({"a":{"b":1},"c":[]})", put("a.d", pair())) ==
          R"({"a":{"b":1,"d":{"key":"gpu","values":["1"]}},"c":[]})");
    CHECK(edited("{\n\t\"a\": 1\n}\n", put("b", Node::list({"x"}))) ==
          "{\n\t\"a\": 1,\n\t\"b\": [\n\t\t\"x\"\n\t]\n}\n");
    CHECK(revised("{\n  \"a\": 1\n}\n", Action::InsertBefore, 0, Node::map({{"b", "c"}})) ==
          "{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [\n    {\n      \"b\": \"c\"\n  "
          "  },\n"
          "    {\n      \"a\": 1\n    }\n  ]\n}\n");
}

TEST_CASE("a new document goes below the file's header, and removing it restores the file") {
    const Node added = Node::map({{"b", "c"}});
    for (const std::string header : {"", "---\n", "# Copyright\n", "# top\n\n"}) {
        const std::string longer = revised(header + "a: 1\n", Action::InsertBefore, 0, added);
        CHECK(longer == header + "b: c\n---\na: 1\n");
        CHECK(revised(longer, Action::Remove, 0) == header + "a: 1\n");
    }
    CHECK(revised("# the job\na: 1\n", Action::InsertBefore, 0, added) == "b: c\n---\n# the job\na: 1\n");
    CHECK(revised("a: 1\n---\nb: c\n", Action::Remove, 1) == "a: 1\n");
    CHECK(revised("a: 1\n---\nb: c # why\n---\nd: 2\n", Action::Remove, 1) ==
          "a: 1\n---\n# why\n---\nd: 2\n");
}

TEST_CASE("an edit that does not read back gives way to a new document, with a warning") {
    CHECK(revised("# top\n? a\nb: 1\n", Action::Update, 0, Node::map({{"a", "x"}})) ==
          "# top\na: x\nwritten-anew");
}

TEST_CASE("a file that gains a document is read back whole") {
    const auto faults_of = [](const std::string& text) {
        const Source source("a.yaml", text);
        Diagnostics diagnostics;
        FileEditor(source).finish(
            {{Action::InsertBefore, split_documents(source).front(), Node::map({{"b", "x"}})}}, diagnostics);
        return count_severity(diagnostics, Severity::Error);
    };
    CHECK(faults_of("# top\na: 1\n") == 0);
    // After a new marker, the byte-order mark would no longer be a part of the key.
    CHECK(faults_of("# Copyright\n\uFEFFa: 1\n") == 1);
    // A directive may stand without a marker only at the start of a file.
    CHECK(faults_of("%Dv\n\"\": ") == 1);
}

TEST_CASE("documents that are written early end up as they would have late") {
    const Source source("a.yaml", "# top\n\na: 1\n---\nb: 1\n---\nc: 1\n---\nd: 1 # kept\n---\ne: 1");
    const std::vector<Piece> pieces = split_documents(source);
    const auto update = [&](std::size_t index) {
        Node root = parse(source, pieces[index]).root;
        root.set("more", "text");
        return Revision{Action::Update, pieces[index], root};
    };
    const auto insertion = [&](std::size_t index) {
        return Revision{Action::InsertBefore, pieces[index], Node::map({{"added", "x"}})};
    };
    const Revision removal{Action::Remove, pieces[2]};
    Diagnostics diagnostics;
    FileEditor editor(source);
    editor.write_early({insertion(0), update(0)}, diagnostics);
    editor.write_early({insertion(3)}, diagnostics);
    editor.write_early({update(4)}, diagnostics);
    const std::string early = std::move(editor).finish({update(1), removal, insertion(4)}, diagnostics);
    CHECK(early ==
          "# top\n\nadded: x\n---\na: 1\nmore: text\n---\nb: 1\nmore: text\n---\nadded: x\n---\nd: 1 # kept\n"
          "---\nadded: x\n---\ne: 1\nmore: text\n");
    CHECK(early == FileEditor(source).finish(
                       {insertion(0), update(0), update(1), removal, insertion(3), insertion(4), update(4)},
                       diagnostics));
    CHECK(diagnostics.empty());
}

TEST_CASE("a JSON object that becomes an item keeps its carriage returns") {
    const std::string edited =
        revised("{\n  \"a\": b\r\r\n}\n", Action::InsertBefore, 0, Node::map({{"c", "x"}}));
    CHECK(edited.ends_with("\"a\": b\r\r\n    }\n  ]\n}\n"));
}

TEST_CASE("a document that loses its last key keeps its end marker") {
    for (const std::string key : {"b", "\r\r\r"}) {
        const std::string text = "a: 1\n? " + key + "\n...\nc: 1\n";
        Node root = parse_embedded(text);
        root.entries().pop_back();
        CHECK(revised(text, Action::Update, 0, root).starts_with("a: 1\n...\nc: 1\n"));
    }
}

TEST_CASE("no edit leaves a last word without its colon") {
    const auto change = [](Node& root) {
        root.edit("a").set("c", "d");
        root.entries().back().key = "b";
    };
    CHECK(edited("a:\n!t :", change) == "no edit");
}

TEST_CASE("a document goes in front of one whose first comment has moved") {
    const Source source("a.yaml", "# Copyright\na: 1\n");
    const Piece piece = split_documents(source).front();
    Diagnostics diagnostics;
    FileEditor editor(source);
    editor.write_early({{Action::Update, piece, Node::map({{"outer", parse(source, piece).root}})}},
                       diagnostics);
    CHECK(std::move(editor).finish({{Action::InsertBefore, piece, Node::map({{"b", "x"}})}}, diagnostics) ==
          "b: x\n---\nouter:\n  # Copyright\n  a: 1\n");
    CHECK(diagnostics.empty());
}

TEST_CASE("the items of a large List are edited one by one") {
    const std::string item = "  - metadata: {name: a} # " + std::string(1000, 'x') + "\n";
    std::string text = "apiVersion: v1\nkind: PodList\nitems:\n";
    for (int count = 0; count < 200; ++count) {
        text += item;
    }
    const Source source("a.yaml", text);
    const Piece last = split_objects(source).back();
    Node pod = parse(source, last).root;
    REQUIRE(pod["kind"].text() == "Pod");
    pod.set("spec", "x");
    CHECK(apply_edit(text, edit_document(source, last, pod).value_or(Edit())) == text + "    spec: x\n");
}

TEST_CASE("documents of random styles are edited in place, and lose no comment") {
    for (std::uint64_t seed = 0; seed < 3000; ++seed) {
        RandomChange random(seed);
        RandomDocument author(random);
        const std::string text = author.write();
        Node wanted;
        const std::string after = edited(text, [&](Node& root) {
            for (std::size_t count = 1 + random.below(3); count > 0; --count) {
                random.apply(root);
            }
            root.set("last", "x");
            wanted = root;
        });
        INFO(seed, "\n", text, "\n-- becomes --\n", after, "\n-- and should read as --\n", to_yaml(wanted));
        REQUIRE(parse_embedded(after) == wanted);
        for (int comment = 1; comment <= author.comments; ++comment) {
            const std::string note = "# note-" + std::to_string(comment) + ".";
            REQUIRE(contains(after, note));
            REQUIRE(after.find(note) == after.rfind(note));
        }
        REQUIRE(!contains(contains(text, "\r") ? replace_all(after, "\r\n", "") : "", "\n"));
    }
}

TEST_CASE("a change within one entry leaves every byte of the others") {
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
        RandomChange random(seed);
        const std::string body = replace_all(RandomDocument(random).write(), "\r", "") + "\n";
        std::string middle = "middle:\n";
        for (const std::string_view line :
             split(std::string_view(body).substr(body.starts_with("---") ? 4 : 0), '\n')) {
            middle.append(line.empty() ? "" : "  ").append(line) += '\n';
        }
        const std::string before = "# top\nfirst:   {a: 'b'}  # one\n\n";
        const std::string behind = "# end\n\"last\":\n    -   x\n";
        const std::string after =
            edited(before + middle + behind, [&](Node& root) { random.apply(root.edit("middle")); });
        INFO(seed, "\n", middle, "\n-- becomes --\n", after);
        REQUIRE(after.starts_with(before + "middle:"));
        REQUIRE(after.ends_with(behind));
    }
}

TEST_CASE("JSON of random content is edited as JSON") {
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
        RandomChange random(seed);
        const JsonLayout layout = seed % 2 == 0 ? JsonLayout::Indented : JsonLayout::OneLine;
        Node wanted;
        const std::string text = to_json(
            Node::map({{"a", random.value(3)}, {"b", random.value(3)}, {"c", random.value(3)}}), layout);
        const std::string after = edited(text, [&](Node& root) {
            random.apply(root);
            wanted = root;
        });
        INFO(seed, "\n", text);
        REQUIRE(after == to_json(wanted, layout));
    }
}
