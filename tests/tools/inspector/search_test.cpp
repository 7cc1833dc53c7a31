#include "tools/inspector/inspected_sample.h"

namespace mayfly {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SearchedSample : public InspectedSample {
 protected:
  std::vector<std::string> ids_at(std::uint64_t tick, const std::string& search) {
    return column(ask.at(tick, "entities", {{"search", search}}), "id");
  }

  /// A line for each hit in the whole capture.
  static std::vector<std::string> hits(Asker& asker, const std::string& search, const std::string& client = "") {
    std::vector<std::string> lines;
    for (const Answer& hit : asker.search(search, client)["rows"].items()) {
      const std::string ticks = hit["tick"].text() + "-" + hit["lastTick"].text();
      lines.push_back(hit["kind"].text() == "Entity" ? hit["entity"].text() + " " + ticks
                                                     : hit["kind"].text() + " " + hit["status"].text());
    }
    return lines;
  }
  std::vector<std::string> hits(const std::string& search, const std::string& client = "") {
    return hits(ask, search, client);
  }
};

TEST_F(SearchedSample, CaseAndEquivalentCharactersDoNotMatter) {
  EXPECT_THAT(ids_at(100, "аврора"), ElementsAre("6"));
  EXPECT_THAT(ids_at(100, "АВР"), ElementsAre("6"));
  EXPECT_THAT(ids_at(100, "STRASSE"), ElementsAre("2"));
  EXPECT_THAT(ids_at(100, "ZOE\xCC\x88"), ElementsAre("1")) << "a map's key, with the accent apart";
  EXPECT_THAT(ids_at(100, R"("fuel   g")"), ElementsAre("1"));
  EXPECT_THAT(ids_at(100, R"("fuel g")"), ElementsAre());
}

TEST_F(SearchedSample, ValuesAreFoundAsThePageShowsThem) {
  for (const char* search : {"7.3", "level=7.3", "Gauge.level >= 7.3", "sample.gauge.level>7.2 level<7.4", "furious",
                             "mood=FURIOUS", "serial=9223372036854775881", "serial>9223372036854775880", "1234567",
                             "scores.zoë>1000000", "armour!=40 is_lit=false", "type=gauge"})
    EXPECT_THAT(ids_at(73, search), ElementsAre("1")) << search;
  for (const char* search : {"level>7.3", "serial>9223372036854775881", "evel=7.3", "23456", "false", "armour"})
    EXPECT_THAT(ids_at(73, search), ElementsAre()) << search;
  EXPECT_THAT(ids_at(73, "keeper=3"), ElementsAre("2"));
  EXPECT_EQ(ids_at(73, "3").front(), "3") << "an id comes before a value";
}

TEST_F(SearchedSample, TheWholeCaptureIsSearched) {
  EXPECT_THAT(ids_at(1, "аврора"), ElementsAre());
  const Answer first = ask.search("аврора")["rows"][0];
  EXPECT_EQ(first["name"].text(), "Аврора");
  EXPECT_THAT(ids_at(first["tick"].number(), "аврора"), ElementsAre("6"));
  EXPECT_THAT(ids_at(first["tick"].number() - 1, "аврора"), ElementsAre());

  EXPECT_THAT(hits("furious"), ElementsAre("1 70-79"));
  EXPECT_THAT(hits("level>=9 level<10"), ElementsAre("1 90-99"));
  EXPECT_THAT(hits("is_lit=true"), ElementsAre("1 280-300"));
  EXPECT_THAT(hits("target armour=40"), ElementsAre("2 1-199"));
  EXPECT_THAT(hits("target armour=0"), ElementsAre("2 200-200"));
  EXPECT_THAT(hits("tone=low"), ElementsAre("ReceivedEvents "));
  EXPECT_THAT(hits(R"("half past")"), ElementsAre("Mark "));
  EXPECT_THAT(hits("connected two"), ElementsAre("Connected "));
  EXPECT_EQ(hits("corrections аврора").size(), sample.corrections);
}

TEST_F(SearchedSample, AClientsSearchFindsOnlyWhatItHad) {
  EXPECT_THAT(hits("furious", other), ElementsAre("1 70-79"));
  EXPECT_THAT(hits("furious", aurora), ElementsAre());
  EXPECT_THAT(hits("tone=low", aurora), ElementsAre());
  EXPECT_THAT(hits("say", aurora), ElementsAre("CommandResponses Success"));
  Asker own("own.mayfly");
  EXPECT_THAT(hits(own, "say"), ElementsAre("CommandResponses Success"));
  for (const char* search : {"level>10 level<20", "target armour=0"}) {
    EXPECT_EQ(hits(search, aurora).size(), 1U) << search;
    EXPECT_EQ(hits(own, search), hits(search, aurora)) << search;
  }
}

TEST_F(SearchedSample, CommandsAreFoundByStatusLatencyAndBothPayloads) {
  for (const char* search : {"status=failed", "status=applicationerror", "latency>500", "latency >= 500ms",
                             R"("end of speech" "end of message")", "marks=7012 status!=none"})
    EXPECT_THAT(hits(search), ElementsAre("CommandResponses ApplicationError")) << search;
  for (const char* search : {"status=Success", "latency<100", R"("you said" text=hello)"})
    EXPECT_THAT(hits(search), ElementsAre("CommandResponses Success")) << search;
  EXPECT_THAT(hits("status=none"), ElementsAre("CommandRequests "));
}

TEST_F(SearchedSample, EachHitOpensItsRow) {
  for (const char* search : {"say", "rang", "steer stamp.tick=50", "corrections", "connected"}) {
    const std::vector<Answer> found = ask.search(search)["rows"].items();
    EXPECT_FALSE(found.empty()) << search;
    for (const Answer& hit : found) {
      if (hit["kind"].text() == "Entity") continue;
      const Answer item = ask.at(hit["tick"].number(), "item", {{"key", hit["key"].text()}})["item"];
      for (const char* key : {"kind", "type", "peer", "status"}) EXPECT_EQ(item[key].text(), hit[key].text()) << search;
    }
  }
}

TEST_F(SearchedSample, ABadSearchSaysWhy) {
  for (const auto& [search, cause] : {std::pair("\"open", "not closed"),
                                      {"latency>", "latency> needs a value"},
                                      {"x<y", "x< needs a number"},
                                      {"a b c d e f g h i", "at most 8 terms"},
                                      {"\xFF", "must be UTF-8"}}) {
    for (const char* route : {"entities", "search"}) {
      const tool::Reply reply = ask.inspection.answer(route, {{"search", search}});
      EXPECT_EQ(reply.status, 400) << search;
      EXPECT_THAT(reply.body, HasSubstr(cause));
    }
  }
}

}  // namespace
}  // namespace mayfly
