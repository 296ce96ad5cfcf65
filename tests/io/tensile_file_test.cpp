#include "palpate/io/tensile_file.h"

#include <fmt/format.h>

#include <algorithm>

#include "refusal.h"

namespace palpate::io {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;

/// Rows of a pull in which {0} is the time in s, {1} the travel in mm, {2} the force in N and {3} the row.
std::string rows(std::string_view pattern, int first = 0, int count = 8) {
  std::string text;
  for (int i = first; i < first + count; ++i)
    text += fmt::format(fmt::runtime(pattern), 0.5 * i, 0.25 * i, 1.5 * i, i + 1);
  return text;
}

std::string with_commas(std::string text) {
  std::ranges::replace(text, '.', ',');
  return text;
}

const std::string heading = "Time (s),Extension (mm),Load (N)\n";
constexpr std::string_view commas = "{0},{1},{2}\n";

void expect_pull(const tensile::Recording& recording, int count = 8) {
  std::vector<double> travel, force;
  for (int i = 0; i < count; ++i) travel.push_back(0.25 * i), force.push_back(1.5 * i);
  EXPECT_THAT(recording.displacement.values, Pointwise(DoubleNear(1e-12), travel));
  EXPECT_THAT(recording.force.values, Pointwise(DoubleNear(1e-12), force));
}

tensile::Recording only(const std::string& text, const TensileFileOptions& options = {}) {
  auto recordings = read_tensile_file(text, options);
  EXPECT_EQ(recordings.size(), 1);
  return recordings.at(0);
}

TEST(TensileFile, EveryLayoutGivesTheSamePull) {
  const std::vector<std::string> files{
      heading + rows(commas),
      "\xEF\xBB\xBFTIME [S];EXTENSION [MM];LOAD [N]\r" + with_commas(rows("{0};{1};{2}\r")),
      "sep=;\nTitle\n\nTime;Extension;Load\n(s);(mm);(N)\n\n" + rows("{0};{1};{2};;\r\r\n") + ";;;;\n",
      "Time (s) Extension (mm) Load (N)\n" + rows("  {0}   {1}  {2}\n"),
      "Elapsed time   Axial displacement   Axial force\ns mm N\n" + with_commas(rows("{0} {1} {2}\n")),
      "# time_s disp_mm force_N\n" + rows("{0}\t{1}\t{2}\n"),
      "Crossheadmm,LoadN,Timesec\n" + rows("{1},{2},{0}\n"),
      "\"Time s\",\"Travel mm\",\"Force N\"\n" + rows("\"{3}\",{0},{1},{2}\n"),
      "Results Table 1\n,Maximum "
      "Load,Width\n,(N),(mm)\n1,10.5,4\n\n,Time,Displacement,Force\n,(s),(mm),(N)\n" +
          rows(",\"{0}\",\"{1}\",\"{2}\"\n"),
      "Channels\nDisp,Load,\nUnits\nmm,N,\n\n\"Points\",\"Elapsed Time\",\"Scan Time\",\"Disp\",\"Load\",\n"
      "\"\",\"Sec\",\"Sec\",\"mm\",\"N\",\n" +
          rows("{3},{0},{0},{1},{2},\n", 0, 4) + "\n" + rows("{3},{0},0,{1},{2},\n", 4, 4),
      "Units: N\nReadings: 8\n\nReading\tLoad [N]\tTravel [mm]\tTime [sec.]\n" + rows("{3}\t{2}\t{1}\t{0}\n"),
      "Reading,Load,Unit,Travel,Unit\n" + rows("{3},{2},N,{1},mm\n"),
      "Load,Travel\n" + rows("{2} N,{1} mm\n"),
      "Time (s),Load (N),Machine Extension (mm),Load Rate (N/s),Maximum Load (N)\n" +
          rows("{0},{2},{1},3,{3}\n"),
      "Force (N),Position (mm),Position command (mm),Load 2 (N)\n" + rows("{2},{1},{0},0\n"),
      "SetName,Cycle,Time_S,Displacement_mm,Force_N\n" + rows("Pull,1-Stretch,{0},{1},{2}\n") +
          "Total,,14,7,42\n",
      "Stamp,Step,Operator,Position in mm,Force / N\n" + rows("2020-01-01 10:00:0{3},pull,me,{1},{2}\n"),
      "Specimen,5\" strip\n\"Note\",\"two\nlines\"\nSpeed,5,10\n" + heading + rows(commas) + "End of test",
      "BeginData\n\"Time\",\"Crosshead\",\"Load\"\n\"s\",\"mm\",\"N\"\n" + rows(commas) + "EndData\n",
      "s,mm,N\n" + rows(commas),
      "Final width,1,mm\nTime sec,Extension mm,Load N\n" + rows(commas),
      "Units: N\nTravel Unit: mm\n\nReading\tLoad\tTravel\n" + rows("{3}\t{2}\t{1}\n"),
      "Force,Stroke,Disp.,Ext.1\nN,mm,mm,mm\n" + rows("{2},{1},{0},{0}\n"),
      "Ch:Load (N),Ch:Position (mm),S:Load (N),S:Position (mm)\n" + rows("{2},{1},{2},{1}\n"),
      "<DATA>\nTime, s\tPosition (x), mm\tPosition (z), mm\tFz, N\n" + rows("{0}\t3\t{1}\t{2}\n"),
  };
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    EXPECT_NO_THROW(expect_pull(only(file)));
  }
}

TEST(TensileFile, ReadsHeadingsInOtherLanguages) {
  for (const char* names :
       {"Prüfzeit;Traversenweg;Zugkraft", "Durée;DÉPLACEMENT;Charge", "Tiempo;Desplazamiento;Fuerza",
        "Tempo;Spostamento;Carico", "Tempo;Deslocamento;Força", "Tijd;Verplaatsing;Trekkracht",
        "Czas;Wydłużenie;Siła", "時間;ストローク;試験力", "时间;位移;载荷", "Время;Перемещение;Нагрузка"}) {
    SCOPED_TRACE(names);
    const auto recording = only(names + std::string("\nsec;mm;N\n") + rows("{0};{1};{2}\n"));
    expect_pull(recording);
    EXPECT_TRUE(recording.time);
    EXPECT_THAT(recording.notes, IsEmpty());
  }
}

TEST(TensileFile, ConvertsUnits) {
  const auto last = [](const std::string& names) { return only(names + "\n0,0\n0.5,0.5\n1,1\n"); };
  EXPECT_DOUBLE_EQ(last("Travel (in),Load (lbf)").displacement.values.back(), 25.4);
  EXPECT_NEAR(last("Travel (in),Load (lbf)").force.values.back(), 4.4482216, 1e-7);
  EXPECT_DOUBLE_EQ(last("Travel (µm),Load (gf)").force.values.back(), 0.00980665);
  EXPECT_DOUBLE_EQ(last("Travel (µm),Load (kN)").displacement.values.back(), 0.001);
  EXPECT_NEAR(last("Strain (%),Stress (psi)").stress.values.back(), 6.894757, 1e-6);
  EXPECT_DOUBLE_EQ(last("Elongation (%),Standard force (N/mm²)").strain.values.back(), 0.01);
  EXPECT_DOUBLE_EQ(last("Elongation (%),Standard force (N/mm²)").stress.values.back(), 1000);
  EXPECT_DOUBLE_EQ(last("Percentage Strain,Stress (Pa)").strain.values.back(), 0.01);
  EXPECT_DOUBLE_EQ(last("stretch,stress_kpa").strain.values.back(), 0);
  EXPECT_TRUE(last("True strain,Cauchy stress (kPa)").strain_is_true);
  EXPECT_TRUE(last("True strain,Cauchy stress (kPa)").stress_is_true);
}

TEST(TensileFile, TellsThousandsFromDecimals) {
  const auto force = [](const std::string& text, char mark = 0) {
    return only(text, {.table = {.decimal_mark = mark}}).force.values;
  };
  EXPECT_THAT(force("Travel mm,Load N\n0.5,999\n1,\"1,000\"\n2,\"1,234.5\"\n"),
              ElementsAre(999, 1000, 1234.5));
  EXPECT_THAT(force("Travel mm;Load N\n0,5;999\n1;1.000\n2;1 234,5\n"), ElementsAre(999, 1000, 1234.5));
  const std::string doubtful = "Travel mm\tLoad N\n1\t1,125\n2\t2,250\n3\t3,500\n";
  EXPECT_REFUSED(force(doubtful), "--decimal-mark");
  EXPECT_THAT(force(doubtful, ','), ElementsAre(1.125, 2.25, 3.5));
  EXPECT_THAT(force(doubtful, '.'), ElementsAre(1125, 2250, 3500));
  EXPECT_REFUSED(only(heading + rows(commas) + "4.5,2.25,1,234.5\n"), "line 10 has 4 fields");
  EXPECT_REFUSED(only(heading + with_commas(rows("{0:.2f},{1:.2f},{2:.2f}\n"))), "commas both separate");
}

TEST(TensileFile, FindsSeveralSpecimens) {
  const std::string pairs = rows("{1},{2},{1},{2}\n");
  for (const std::string& file : {
           "A\n" + heading + rows(commas) + "\nB\n" + heading + rows(commas),
           heading + "A\n" + rows(commas) + "B\n" + rows(commas),
           "A,,B,\nTravel,Force,Travel,Force\nmm,N,mm,N\n" + pairs,
           "Travel,Force,,\nmm,N,,\nA,,B,\n" + pairs,
           "A travel (mm),A force (N),B travel (mm),B force (N)\n" + pairs,
           ",A,B\nTravel (mm),Force (N),Force (N)\n" + rows("{1},{2},{2}\n"),
           "Specimen,Travel (mm),Force (N)\n" + rows("A,{1},{2}\n") + rows("B,{1},{2}\n"),
       }) {
    SCOPED_TRACE(file);
    const auto recordings = read_tensile_file(file);
    ASSERT_EQ(recordings.size(), 2);
    for (const auto& recording : recordings) expect_pull(recording);
    EXPECT_EQ(recordings[0].label + recordings[1].label, "AB");
  }
}

TEST(TensileFile, JoinsBlocksWhoseClockRunsOn) {
  const std::string header = "\nData Acquisition,,Time:,12.5,s\n" + heading;
  expect_pull(only(header + rows(commas) + header + rows(commas, 8)), 16);
}

TEST(TensileFile, ReadsSizesFromTheHeader) {
  for (const char* facts : {"Width,4,mm\nThickness,0.05,cm\nGauge length,20,mm\nFinal width,3,mm\n",
                            "Width: 4 mm\nThickness (mm) = 0.5\nLength: 50 mm\nL0 20 mm\n",
                            "Querschnitt S0,mm²,2\nMesslänge,mm,20\nArea under curve,3,mJ\n",
                            "Size Unit:,mm\nName,Thickness,Width,Gauge_Length\n1 - 1,0.5,4,20\n\n",
                            "试样宽度(mm),4,试样厚度(mm),0.5\n原始标距(mm),20\n"}) {
    SCOPED_TRACE(facts);
    const auto recording = only(facts + heading + rows(commas));
    EXPECT_DOUBLE_EQ(recording.geometry.cross_section(), 2);
    EXPECT_DOUBLE_EQ(recording.geometry.gauge_length, 20);
  }
  const auto two =
      read_tensile_file("Area,2,mm2\n" + heading + rows(commas) + "\nArea,3,mm2\n" + heading + rows(commas));
  EXPECT_EQ(two.at(0).geometry.area, 2);
  EXPECT_EQ(two.at(1).geometry.area, 3);
  const auto unitless = only("Diameter,2\n" + heading + rows(commas));
  EXPECT_TRUE(std::isnan(unitless.geometry.diameter));
  EXPECT_THAT(unitless.notes, Contains(HasSubstr("has no unit")));
  EXPECT_DOUBLE_EQ(only("Travel (mm),Force (N),Strain (%)\n" + rows("{1},{2},{0}\n")).geometry.gauge_length,
                   50);
}

TEST(TensileFile, ReportsRowsThatItLeavesOut) {
  const auto gap = only(heading + rows(commas, 0, 4) + "1.7,0.8,NaN\n" + rows(commas, 4, 4));
  expect_pull(gap);
  EXPECT_THAT(gap.notes, Contains(HasSubstr("line 6")));
  const auto remark = only(heading + rows(commas, 0, 4) + "paused\n" + rows(commas, 4, 4));
  expect_pull(remark);
  EXPECT_THAT(remark.notes, Contains(HasSubstr("line 6")));
}

TEST(TensileFile, NamesWhatSettlesADoubt) {
  EXPECT_REFUSED(only("Travel (mm),Load\n" + rows("{1},{2}\n")), "--force-unit");
  EXPECT_REFUSED(only("Travel (mm),Load (V)\n" + rows("{1},{2}\n")), "'V' is not a unit of force");
  EXPECT_REFUSED(only("Strain,Stress (kPa)\n" + rows("{2},{2}\n")), "--strain-unit");
  const std::string cells = "Travel (mm),Load 1 (N),Load 2 (N)\n" + rows("{1},{0},{2}\n");
  EXPECT_REFUSED(only(cells),
                 "'Load 1 [N]' (column 2) or 'Load 2 [N]' (column 3); name one with --force-column");
  expect_pull(only(cells, {.force = {"load 2"}}));
  EXPECT_REFUSED(only(cells, {.force = {"Kraft"}}), "no column of numbers is named 'Kraft'");
  EXPECT_REFUSED(only(rows("{1} {2}\n")), "no headings");
  expect_pull(only(rows("{1} {2}\n"), {.displacement = {"1", "mm"}, .force = {"2", "N"}}));
}

TEST(TensileFile, RefusesDamage) {
  EXPECT_REFUSED(only(" \n"), "empty");
  EXPECT_REFUSED(only(heading), "no rows of numbers");
  EXPECT_REFUSED(only(std::string(100, '\x01')), "binary");
  EXPECT_REFUSED(only("PK\x03\x04 cut"), "truncated");
  EXPECT_REFUSED(only(heading + rows(commas) + "4,2,OVER\n"), "line 10 holds 'OVER'");
  EXPECT_REFUSED(refuse_native_file("a/b.ZS2"), "testXpert");
}

TEST(TensileFile, NotesALastValueThatMayBeCut) {
  const std::string start = heading + "0,0,0.514\n1,1,0.6\n2,2,0.612\n3,3,0.625\n";
  EXPECT_THAT(only(start + "4,4,0.6").notes, Contains(HasSubstr("may be cut short")));
  EXPECT_THAT(only(start + "4,4,0.631").notes, IsEmpty());
}

TEST(TensileFile, RefusesEveryCutWithinALine) {
  for (const std::string_view pattern :
       {"{0:.2f},{1:.2f},{2:.2f}\n", "\"{0}\",\"{1}\",\"{2}\"\n", "{0:.2e} {1:.2e} {2:.2e}\n"}) {
    const std::string start = heading + rows(pattern), line = rows(pattern, 8, 1);
    for (std::size_t size = 1; size + 1 < line.size(); ++size) {
      SCOPED_TRACE(line.substr(0, size));
      EXPECT_REFUSED(only(start + line.substr(0, size)), "cut short");
    }
    expect_pull(only(start + line.substr(0, line.size() - 1)), 9);
  }
}

TEST(TensileFile, RefusesALastNumberWhoseLostEndWouldPassForARuptureOrAPeak) {
  const auto file = [](std::string_view forces) {
    std::string text = "Extension (mm),Load (N)\n1,";
    int row = 1;
    for (const char letter : forces)
      text += letter == ' ' ? fmt::format("\n{},", ++row) : std::string{letter};
    return text;
  };
  for (const char* forces :
       {"96.5 97.53 98.5 99.51 1", "0.61 0.7 0.785 0.87 0", "2.1e-03 2.25e-03 2.4e-03 2.5",
        "2.1e-03 2.25e-03 2.4e-03 2.55e-0", "0.0004 -0.00013 0.0002 8.5"})
    EXPECT_REFUSED(read_tensile_file(file(forces)), "cut short") << forces;
  for (const char* forces : {"96.5 97.53 98.5 99.51 100.5", "96.5 97.53 98.5 99.51 0", "5 5 5 5 4",
                             "0.61 0.7 0.785 0.87 0\n", "0.003 -0.002 0.001 0.002 0"})
    EXPECT_EQ(read_tensile_file(file(forces))[0].rows, 5) << forces;
}

}  // namespace
}  // namespace palpate::io
