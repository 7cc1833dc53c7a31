// The inspector against the other commands, on random sessions.

#include <map>
#include <set>

#include "capture/random_session.h"
#include "capture/viewer.h"
#include "tools/inspector/asker.h"

namespace mayfly {
namespace {

/// Each component's JSON, by entity and name.
using Values = std::map<std::string, std::map<std::string, std::string>>;

Values state_of(const std::string& file, const std::string& client, std::uint64_t tick) {
  Transcript said;
  tool::print_state({file, client, tick, tick}, said);
  Values values;
  for (const Answer& entity : Answer(detail::parse_json(said.text()).root)["entities"].items()) {
    auto& components = values[entity["id"].text()];
    for (const Answer& component : entity["components"].items()) components[component.key()] = component.json();
  }
  return values;
}

Values shown_by(Asker& ask, std::uint64_t tick, const std::string& client = "") {
  Values values;
  for (const Answer& row : ask.at(tick, "entities", {{"client", client}})["rows"].items()) {
    auto& components = values[row["id"].text()];
    for (const Answer& component :
         ask.at(tick, "entity", {{"entity", row["id"].text()}, {"client", client}})["components"].items()) {
      if (component["unseen"].text() == "false") components[component["type"].text()] = component["value"].json();
    }
  }
  return values;
}

detail::TickRange ticks_in(Asker& ask) { return {ask("status")["first"].number(), ask("status")["last"].number()}; }

/// The number of a capture's longest connection.
std::string longest_connection(const std::string& file) {
  const detail::CaptureReader reader(file);
  const auto length = [](const auto& connection) { return connection.last_tick() - connection.first_tick(); };
  return std::to_string(std::ranges::max(reader.index().connections(), {}, length).number());
}

template <class Check>
void for_each_capture(Check check) {
  for_each_seed(4, [&](std::uint32_t seed) {
    const RandomSession session(seed, seed % 2 == 0 ? 0 : 60);
    Dice dice(seed);
    for (const std::string name : {"server", "slow", "fast"}) {
      SCOPED_TRACE(name);
      const std::string file = RandomSession::file_of(name);
      const std::string connection = name == "server" ? "" : longest_connection(file);
      Asker ask(file, connection);
      check(ask, tool::Excerpt{file, connection}, dice);
    }
  });
}

TEST(InspectorProperties, AnyTickFromAnyDirectionHasWhatStateGives) {
  for_each_capture([](Asker& ask, const tool::Excerpt& source, Dice& dice) {
    const detail::TickRange ticks = ticks_in(ask);
    std::uint64_t tick = ticks.last;
    for (int turn = 0; turn < 20; ++turn) {
      ASSERT_EQ(shown_by(ask, tick), state_of(source.file, source.client, tick)) << "tick " << tick;
      tick = turn % 2 == 0 ? ticks.first + dice.below(ticks.last - ticks.first) : std::min(tick + 1, ticks.last);
    }
  });
}

TEST(InspectorProperties, AClientsViewIsWhatStateGivesForIt) {
  for_each_seed(4, [](std::uint32_t seed) {
    const RandomSession session(seed);
    Asker ask("server.mayfly");
    int views = 0;
    for (std::uint64_t tick = 20; tick < 250; tick += 37) {
      for (const Answer& client : ask.at(tick, "map")["clients"].items()) {
        const std::string number = client["number"].text();
        ASSERT_EQ(shown_by(ask, tick, number), state_of("server.mayfly", number, tick)) << "tick " << tick;
        ++views;
      }
    }
    EXPECT_GT(views, 5);
  });
}

TEST(InspectorProperties, TheFeedHasTheLinesOfReplay) {
  for_each_seed(3, [](std::uint32_t seed) {
    const RandomSession session(seed);
    Transcript said;
    tool::print_lines({"server.mayfly"}, {}, said);
    const auto brief = [](std::uint64_t tick, const Answer& line) {
      return std::to_string(tick) + " " + line["kind"].text() + " " + line["entity"].text() + " " + line["type"].text();
    };
    std::multiset<std::string> expected;
    for (const std::string& text : said.lines) {
      const Answer line(detail::parse_json(text).root);
      if (line["kind"].text() != "Synchronized") expected.insert(brief(line["tick"].number(), line));
    }
    Asker ask("server.mayfly");
    std::multiset<std::string> shown;
    for (std::uint64_t tick = 1; tick <= 250; ++tick) {
      for (const Answer& row : ask.at(tick, "feed")["rows"].items()) shown.insert(brief(tick, row));
    }
    EXPECT_EQ(shown, expected);
  });
}

TEST(InspectorProperties, AClientsFeedHasTheChangesThatReplayGivesForIt) {
  for_each_seed(3, [](std::uint32_t seed) {
    const RandomSession session(seed);
    const auto add = [](std::multiset<std::string>& lines, std::uint64_t tick, const Answer& line) {
      const std::string kind = line["kind"].text();
      if (kind == "ReceivedUpdates" || kind.ends_with("Added") || kind.ends_with("Removed") ||
          kind == "AuthorityChanges")
        lines.insert(std::to_string(tick) + " " + kind + " " + line["entity"].text() + " " + line["type"].text());
    };
    Transcript said;
    const std::string client = longest_connection("server.mayfly");
    tool::print_lines({"server.mayfly", client}, {}, said);
    std::multiset<std::string> expected;
    for (const std::string& text : said.lines) {
      const Answer line(detail::parse_json(text).root);
      add(expected, line["tick"].number(), line);
    }
    Asker ask("server.mayfly");
    std::multiset<std::string> shown;
    const detail::Playback playback("server.mayfly");
    for (std::uint64_t tick = 1; tick <= 250; ++tick) {
      if (tick >= playback.connection(client).last_tick() && tick != 250) break;
      for (const Answer& row : ask.at(tick, "feed", {{"client", client}})["rows"].items()) add(shown, tick, row);
    }
    EXPECT_EQ(shown, expected);
  });
}

TEST(InspectorProperties, AWholeSearchFindsWhatSearchingEachTickDoes) {
  std::size_t hit_count = 0;
  for_each_capture([&](Asker& ask, const tool::Excerpt& source, Dice& dice) {
    const detail::TickRange ticks = ticks_in(ask);
    const std::string client = source.client.empty() && dice.one_in(2) ? longest_connection(source.file) : "";
    std::vector<std::string> searches{"x>0 health", "open=true", "slow", "x<5 bag"};
    const std::string search = dice.pick(searches);
    std::set<std::pair<std::uint64_t, std::string>> expected;
    std::set<std::pair<std::uint64_t, std::string>> removals;
    for (std::uint64_t tick = ticks.first; tick <= ticks.last; ++tick) {
      for (const Answer& row : ask.at(tick, "entities", {{"search", search}, {"client", client}})["rows"].items())
        expected.emplace(tick, row["id"].text());
      for (const Answer& row : ask.at(tick, "feed", {{"client", client}})["rows"].items()) {
        if (row["kind"].text() == "EntityRemoved") removals.emplace(tick, row["entity"].text());
      }
    }
    std::set<std::pair<std::uint64_t, std::string>> found;
    for (const Answer& hit : ask.search(search, client)["rows"].items()) {
      for (std::uint64_t tick = hit["tick"].number(); tick <= hit["lastTick"].number(); ++tick) {
        if (!removals.contains({tick, hit["entity"].text()})) found.emplace(tick, hit["entity"].text());
      }
    }
    EXPECT_EQ(found, expected) << search << " as '" << client << "'";
    hit_count += found.size();
  });
  EXPECT_GT(hit_count, 0U);
}

TEST(InspectorProperties, AHistoryHasEveryChangeAndNoOther) {
  std::size_t change_count = 0;
  for_each_capture([&](Asker& ask, const tool::Excerpt& /*source*/, Dice& dice) {
    const detail::TickRange ticks = ticks_in(ask);
    const std::uint64_t start = ticks.first + dice.below(ticks.last - ticks.first);
    const std::vector<Answer> rows = ask.at(start, "entities")["rows"].items();
    if (rows.empty()) return;
    const std::string entity = dice.pick(rows)["id"].text();

    std::map<std::uint64_t, std::string> expected;
    for (std::uint64_t tick = ticks.first; tick <= ticks.last; ++tick) {
      std::string x;
      for (const Answer& component : ask.at(tick, "entity", {{"entity", entity}})["components"].items()) {
        if (component["type"].text() == "mayfly.Position" && component["change"].text() != "removed")
          x = component["value"]["x"].text();
      }
      if (expected.empty() || expected.rbegin()->second != x) expected[tick] = x;
    }
    const Answer history = ask.history(start, entity, "mayfly.Position", R"(["x"])");
    std::map<std::uint64_t, std::string> plotted;
    for (const Answer& point : history["points"].items()) plotted[point["tick"].number()] = point["text"].text();
    EXPECT_EQ(plotted, expected);
    EXPECT_EQ(history["complete"].text(), "true");

    expected.erase(expected.begin());
    const auto later = expected.upper_bound(start);
    const auto not_earlier = expected.lower_bound(start);
    EXPECT_EQ(history["next"].number(), later != expected.end() ? later->first : 0);
    EXPECT_EQ(history["previous"].number(), not_earlier != expected.begin() ? std::prev(not_earlier)->first : 0);
    change_count += expected.size();
  });
  EXPECT_GT(change_count, 0U);
}

}  // namespace
}  // namespace mayfly
