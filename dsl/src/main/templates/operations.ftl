<#-- The operations whose arguments may each be a literal or a column. kinds.ftl writes every combination as a method of the
     kind's classes, which calls the base class's method of the same name with "Of" added. Any parameter that is not of a type
     in `arguments` is handed on as it is. -->
<@pp.dropOutputFile />
<#assign arguments = {
  "int": {"column": "Long", "literal": "Expressions.intLiteral(%)", "value": "Operands.narrowed(expressionOf(%), \"the argument '%'\")"},
  "long": {"column": "Long"},
  "double": {"column": "? extends Number"},
  "String": {"column": "String"},
  "LocalDate": {"column": "LocalDate"},
  "LocalDateTime": {"column": "LocalDateTime"},
  "Instant": {"column": "Instant"},
  "ZoneId": {"column": "String", "literal": "Expressions.literal(%.getId())"}
}>
<#function op name result parameters doc="">
  <#return {"name": name, "result": result, "parameters": parameters, "doc": doc}>
</#function>
<#assign
  since = "The complete units since the other time, from {@code MICROS} to {@code WEEKS}; negative if that is later."
  format = "As text, by a pattern of {@link java.time.format.DateTimeFormatter} and in English."
>
<#assign operations = {
  "Int": [
    op("remainder", "Int", ["long divisor"], "{@code %}, with the sign of this value."),
    op("quotient", "Int", ["long divisor"], "{@code DIV}: the quotient without its fraction."),
    op("toMoment", "Moment", ["TimeUnit unit"], "The instant so many units after 1970-01-01T00:00Z."),
    op("toDayOfEpoch", "Day", [], "The day so many days after 1970-01-01.")
  ],
  "Dbl": [op("power", "Dbl", ["double exponent"])],
  "Str": [
    op("substring", "Str", ["int position"], "To the end."),
    op("substring", "Str", ["int position", "int length"]),
    op("concat", "Str", ["String suffix"]),
    op("prepend", "Str", ["String prefix"], "{@code prefix || this}."),
    op("replace", "Str", ["String target", "String replacement"]),
    op("padLeft", "Str", ["int length", "String padding"], "To exactly this length: a longer string is cut, as in SQL."),
    op("padRight", "Str", ["int length", "String padding"]),
    op("positionOf", "Int", ["String part"], "Of the first occurrence; 0 if there is none."),
    op("split", "Lst<String, Str<PerRow>, ", ["String separator"], "At each occurrence of the separator, which is plain text."),
    op("like", "Bool", ["String pattern"], "SQL's pattern, with {@code %} and {@code _}."),
    op("startsWith", "Bool", ["String prefix"]),
    op("endsWith", "Bool", ["String suffix"]),
    op("contains", "Bool", ["String part"]),
    op("matches", "Bool", ["String regex"], "{@code RLIKE}: whether the Java regular expression matches anywhere."),
    op("extract", "Str", ["String regex", "int group"], "A group of the first match; empty if there is no match."),
    op("replaceAll", "Str", ["String regex", "String replacement"], "The replacement may refer to groups, as {@code $1}.")
  ],
  "Day": [
    op("plusDays", "Day", ["int days"]),
    op("plusMonths", "Day", ["int months"], "The day of the month is kept, or becomes the month's last."),
    op("daysSince", "Int", ["LocalDate earlier"], "{@code DATEDIFF(this, earlier)}."),
    op("monthsSince", "Int", ["LocalDate earlier"], "The complete months since the other day."),
    op("format", "Str", ["java.lang.String pattern"], format)
  ],
  "DateTime": [
    op("plusSeconds", "DateTime", ["int seconds"]),
    op("since", "Int", ["LocalDateTime earlier", "ChronoUnit unit"], since),
    op("toInstant", "Moment", ["ZoneId zone"], "The instant at which clocks in the zone show this time."),
    op("format", "Str", ["java.lang.String pattern"], format)
  ],
  "Moment": [
    op("plusSeconds", "Moment", ["long seconds"]),
    op("since", "Int", ["Instant earlier", "ChronoUnit unit"], since),
    op("atZone", "DateTime", ["ZoneId zone"], "What clocks in the zone show at this instant."),
    op("format", "Str", ["java.lang.String pattern", "java.time.ZoneId zone"], format)
  ],
  "Lst": [op("join", "Str", ["String separator"], "Of a list of strings, leaving out nulls.")]
}>
