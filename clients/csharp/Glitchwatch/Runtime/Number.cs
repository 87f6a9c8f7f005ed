#nullable enable
using System;
using System.Globalization;

namespace Glitchwatch
{
    /// <summary>An integer, a floating-point number or a boolean, held exactly and without boxing.</summary>
    public readonly struct Number
    {
        enum Kind { Signed, Unsigned, Real, Boolean }

        readonly Kind kind;
        readonly long bits;

        Number(Kind kind, long bits) => (this.kind, this.bits) = (kind, bits);

        // With long and ulong alone, the smaller integer types would be ambiguous.
        public static implicit operator Number(int value) => new(Kind.Signed, value);
        public static implicit operator Number(uint value) => new(Kind.Signed, value);
        public static implicit operator Number(long value) => new(Kind.Signed, value);
        public static implicit operator Number(ulong value) => new(Kind.Unsigned, unchecked((long)value));
        public static implicit operator Number(double value) => new(Kind.Real, BitConverter.DoubleToInt64Bits(value));
        public static implicit operator Number(bool value) => new(Kind.Boolean, value ? 1 : 0);

        public double ToDouble() => kind switch
        {
            Kind.Real => BitConverter.Int64BitsToDouble(bits),
            Kind.Unsigned => unchecked((ulong)bits),
            _ => bits,
        };

        /// <summary>The same text under every culture, "NaN", "Infinity" and "-Infinity" included.</summary>
        public override string ToString() => kind switch
        {
            Kind.Signed => bits.ToString(CultureInfo.InvariantCulture),
            Kind.Unsigned => unchecked((ulong)bits).ToString(CultureInfo.InvariantCulture),
            Kind.Boolean => bits != 0 ? "true" : "false",
            _ => ToDouble().ToString("G17", CultureInfo.InvariantCulture), // under Mono, "R" does not always round-trip
        };

        internal string ToJson()
        {
            string text = ToString();
            if (kind != Kind.Real) return text;
            if (!double.IsFinite(ToDouble())) return "\"" + text + "\"";
            return text.Contains(".") || text.Contains("E") ? text : text + ".0";
        }

        internal static Number Parse(string text)
        {
            var culture = CultureInfo.InvariantCulture;
            if (long.TryParse(text, NumberStyles.AllowLeadingSign, culture, out long signed)) return signed;
            if (ulong.TryParse(text, NumberStyles.None, culture, out ulong unsigned)) return unsigned;
            return double.Parse(text, NumberStyles.Float, culture);
        }
    }
}
