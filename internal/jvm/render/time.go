package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-debug/tandem/internal/jvm/layout"
	"github.com/tandem-debug/tandem/internal/jvm/mirror"
	"github.com/tandem-debug/tandem/jdwp"
)

const javaTime = "java.time."

// time returns what toString gives for a class of java.time.
func (d *decoder) time(object jdwp.Value, class string) (string, bool) {
	numbers := func(names ...string) []int64 {
		ints := make([]int64, len(names))
		for i, value := range d.fields(object, javaTime+class, names...) {
			ints[i] = value.Int()
		}
		return ints
	}
	switch class {
	case "LocalDate":
		n := numbers("year", "month", "day")
		return isoDate(n[0], n[1], n[2]), true
	case "LocalTime":
		n := numbers("hour", "minute", "second", "nano")
		text := fmt.Sprintf("%02d:%02d", n[0], n[1])
		if n[2] != 0 || n[3] != 0 {
			text += fmt.Sprintf(":%02d%s", n[2], fraction(n[3]))
		}
		return text, true
	case "Instant":
		n := numbers("seconds", "nanos")
		return utc(time.Unix(n[0], n[1]), "T", "Z"), true
	case "Duration":
		n := numbers("seconds", "nanos")
		return duration(n[0], n[1]), true
	case "Period":
		n := numbers("years", "months", "days")
		if n[0] == 0 && n[1] == 0 && n[2] == 0 {
			return "P0D", true
		}
		return "P" + amount(n[0], "Y") + amount(n[1], "M") + amount(n[2], "D"), true
	case "Year":
		return strconv.FormatInt(numbers("year")[0], 10), true
	case "YearMonth":
		n := numbers("year", "month")
		return fmt.Sprintf("%.4d-%02d", n[0], n[1]), true
	case "MonthDay":
		n := numbers("month", "day")
		return fmt.Sprintf("--%02d-%02d", n[0], n[1]), true
	case "ZoneOffset", "ZoneRegion":
		id := d.fields(object, javaTime+class, "id")[0]
		if d.err != nil || id.IsNull() {
			return "", false
		}
		text, err := layout.Name(d.r, id)
		d.fail(err)
		return text, true
	}
	return d.compoundTime(object, class)
}

func (d *decoder) compoundTime(object jdwp.Value, class string) (string, bool) {
	part := func(value jdwp.Value, class string) func() string {
		return func() string { text, _ := d.time(value, class); return text }
	}
	switch class {
	case "LocalDateTime":
		parts := d.fields(object, javaTime+class, "date", "time")
		return d.join(part(parts[0], "LocalDate"), func() string { return "T" }, part(parts[1], "LocalTime")), true
	case "OffsetTime":
		parts := d.fields(object, javaTime+class, "time", "offset")
		return d.join(part(parts[0], "LocalTime"), part(parts[1], "ZoneOffset")), true
	case "OffsetDateTime":
		parts := d.fields(object, javaTime+class, "dateTime", "offset")
		return d.join(part(parts[0], "LocalDateTime"), part(parts[1], "ZoneOffset")), true
	case "ZonedDateTime":
		parts := d.fields(object, javaTime+class, "dateTime", "offset", "zone")
		return d.join(part(parts[0], "LocalDateTime"), part(parts[1], "ZoneOffset"), func() string {
			if d.err != nil || parts[2] == parts[1] {
				return ""
			}
			zone, err := d.r.TypeOf(parts[2].Object())
			if d.fail(err); err != nil {
				return ""
			}
			return "[" + part(parts[2], strings.TrimPrefix(zone.Name, javaTime))() + "]"
		}), true
	}
	return "", false
}

// legacyDate shows a Date in UTC: its own text depends on the default zone, which no field of it holds.
func (d *decoder) legacyDate(object jdwp.Value, t *mirror.Type) string {
	fields := d.fields(object, "java.util.Date", "fastTime", "cdate")
	// After setYear and the like, fastTime is stale until the next read normalises the calendar.
	if d.err == nil && !fields[1].IsNull() && !d.fields(fields[1], "sun.util.calendar.CalendarDate", "normalized")[0].Bool() {
		d.fail(layout.ErrUnknownLayout)
	}
	instant := time.UnixMilli(fields[0].Int())
	if t.Name == "java.sql.Timestamp" && d.err == nil { // it keeps whole seconds in fastTime
		nanos, err := layout.Read(d.r, object.Object(), t, "nanos")
		if d.fail(err); err == nil {
			instant = instant.Add(time.Duration(nanos[0].Int()))
		}
	}
	return utc(instant, " ", " UTC")
}

func utc(instant time.Time, separator, zone string) string {
	instant = instant.UTC()
	year, month, day := instant.Date()
	return isoDate(int64(year), int64(month), int64(day)) + separator + instant.Format(time.TimeOnly) + fraction(int64(instant.Nanosecond())) + zone
}

func isoDate(year, month, day int64) string {
	text := fmt.Sprintf("%.4d-%02d-%02d", year, month, day)
	if year > 9999 {
		return "+" + text
	}
	return text
}

// fraction prints nanoseconds in as few groups of three digits as they need.
func fraction(nanos int64) string {
	if nanos == 0 {
		return ""
	}
	return strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf(".%09d", nanos), "000"), "000")
}

func amount(n int64, unit string) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10) + unit
}

// duration takes seconds rounded down and the nanoseconds above them, and gives each part the sign of the whole.
func duration(seconds, nanos int64) string {
	sign := ""
	if seconds < 0 {
		if sign = "-"; nanos > 0 {
			seconds, nanos = seconds+1, int64(time.Second)-nanos
		}
	}
	text := amount(seconds/3600, "H") + amount(seconds%3600/60, "M")
	switch seconds %= 60; {
	case nanos > 0:
		text += strings.TrimRight(fmt.Sprintf("%s%d.%09d", sign, max(seconds, -seconds), nanos), "0") + "S"
	case seconds != 0 || text == "":
		text += strconv.FormatInt(seconds, 10) + "S"
	}
	return "PT" + text
}
