"""Times that come in two columns, or depend on a zone's rules."""

import datetime

import pandas as pd
import pytest

import netspine as ns

BOTH = [pd.Timestamp("2024-01-01 09:00"), pd.Timestamp("2024-01-02 13:30")]


@pytest.fixture
def read(tmp_path):
    def read(header, rows=("2024-01-01,09:00", "2024-01-02,13:30"), **options):
        path = tmp_path / "log.csv"
        path.write_text("\n".join([f"{header},source,target", *(f"{row},a,b" for row in rows)]))
        return ns.temporal.read(path, **options)

    return read


def of_times(times, **options):
    rows = {"time": times, "source": ["a"] * len(times), "target": ["b"] * len(times)}
    return ns.temporal.network(rows, **options)


@pytest.mark.parametrize(
    ("header", "time"),
    [
        ("day,time", None), ("Call Date,Call Time", None), ("date,time", "time"),
        ("date,time", "date"), ("call_date,time", "call_date+time"), ("x,y", "0+1"),
    ],
)  # fmt: skip
def test_halves_are_joined(read, header, time):
    assert read(header, time=time).to_pandas().time.tolist() == BOTH


def test_typed_halves_are_joined():
    days = pd.DatetimeIndex(BOTH).normalize()
    for date in (days, days.date, [20240101, 20240102]):
        for time in ([t.time() for t in BOTH], pd.DatetimeIndex(BOTH) - days):
            rows = pd.DataFrame({"date": date, "time": time, "source": "a", "target": "b"})
            assert ns.temporal.network(rows, time="time").to_pandas().time.tolist() == BOTH


@pytest.mark.parametrize("header", ["call_date,time", "date,call_time"])
def test_halves_with_unlike_names_are_refused(read, header):
    day, hour = header.split(",")
    with pytest.raises(ns.InputError, match=rf"Join them with time='{day}\+{hour}'"):
        read(header)
    assert read(header, time=f"{day}+").to_pandas().time[1] == datetime.date(2024, 1, 2)


def test_other_columns_beside_a_half(read):
    assert read("date,duration").to_pandas().duration.tolist() == ["09:00", "13:30"]
    with pytest.raises(ns.InputError, match="has no date, which 'day' may hold"):
        read("day,time", ["1,09:00", "2,09:00"])


def test_spans_share_a_date_or_have_their_own(read):
    rows = ["2024-01-01,09:00,10:00", "2024-01-02,09:00,10:00"]
    spans = read("date,start,end", rows, start="start", end="end")
    assert spans.flatten("duration").total_weight == 7200
    header, row = "start_date,start_time,end_date,end_time", "2024-01-01,23:00,2024-01-02,01:30"
    spans = read(header, [row], start="start_time", end="end_time")
    assert spans.flatten("duration").total_weight == 9000


@pytest.mark.parametrize("year", [2037, 2038, 2100])
def test_summer_time_goes_on(year):
    time = of_times([f"{year}-07-01 23:30"], timezone="Europe/Paris").to_pandas().time[0]
    assert time == pd.Timestamp(f"{year}-07-01 21:30Z")


@pytest.mark.parametrize("time_format", [None, "%Y-%m-%d %H:%M%z"])
def test_several_offsets_have_no_calendar(time_format):
    times = ["2024-03-30 00:00+01:00", "2024-04-01 00:00+02:00"]
    assert "put in UTC" in str(of_times(times, freq="1h", time_format=time_format).report)
    with pytest.raises(ns.InputError, match="timezone='Europe/Paris'"):
        of_times(times, freq="day", time_format=time_format)
    days = of_times(times, freq="day", timezone="Europe/Paris", time_format=time_format).times
    assert days.day.tolist() == [30, 31, 1]
    assert of_times(["2024-03-30 00:00+00:00"], freq="day", time_format=time_format).n_steps == 1


def test_a_table_gives_the_days_back(tmp_path):
    options = {"freq": "day", "timezone": "Europe/Paris"}
    daily = of_times(["2024-03-30 12:00", "2024-04-01 00:30"], **options)
    daily.write(tmp_path / "days.csv")
    assert ns.temporal.read(tmp_path / "days.csv", **options).times.equals(daily.times)


def test_durations_of_more_than_a_day(tmp_path):
    openpyxl, lengths = pytest.importorskip("openpyxl"), pd.to_timedelta([2, 26, 200], "h")
    book = openpyxl.Workbook()
    for row in [["time", "from", "to"], *([t, 1, 2] for t in lengths.to_pytimedelta())]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    for events in (ns.temporal.read(tmp_path / "log.xlsx"), of_times(list(map(str, lengths)))):
        assert events.to_pandas().time.tolist() == lengths.tolist()
