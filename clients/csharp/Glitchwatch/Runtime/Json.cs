#nullable enable
using System;
using System.Collections.Generic;
using System.Text.RegularExpressions;

namespace Glitchwatch
{
    /// <summary>A parsed JSON value. .NET Standard 2.1 has no parser of its own.</summary>
    sealed class Json
    {
        static readonly Json Missing = new();

        /// <summary>A string's content, or a number or literal as it was written. Null for null.</summary>
        public string? Text { get; private set; }

        /// <summary>An array's items or an object's members, in order.</summary>
        public List<Json> Items { get; } = new();

        /// <summary>The key under which an object holds this value.</summary>
        public string? Name { get; private set; }

        public Json this[string name] => Items.Find(item => item.Name == name) ?? Missing;

        public bool Exists => this != Missing;

        public long? Index => long.TryParse(Text, out long index) && index >= 0 ? index : null;

        public Number ToNumber() => Number.Parse(Text ?? "NaN");

        /// <summary>The result does not exist if the text is not JSON.</summary>
        public static Json Parse(string text)
        {
            try
            {
                var parser = new Parser(text);
                Json value = parser.Value(0);
                return parser.AtEnd() ? value : Missing;
            }
            catch (FormatException)
            {
                return Missing;
            }
        }

        sealed class Parser
        {
            const int MaxDepth = 64;
            static readonly Regex Literal = new(@"\G(-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?|true|false|null)");
            static readonly Regex Quoted = new(@"\G""((?>[^""\\\x00-\x1f]+|\\[""\\/bfnrt]|\\u[0-9a-fA-F]{4})*)""");

            readonly string text;
            int at;

            public Parser(string text) => this.text = text;

            public bool AtEnd()
            {
                while (at < text.Length && text[at] is ' ' or '\t' or '\r' or '\n') at++;
                return at == text.Length;
            }

            public Json Value(int depth)
            {
                if (AtEnd() || depth > MaxDepth) throw new FormatException();
                if (Accept('{')) return Container('}', depth);
                if (Accept('[')) return Container(']', depth);
                if (text[at] == '"') return new Json { Text = String() };
                string literal = Read(Literal);
                return new Json { Text = literal == "null" ? null : literal };
            }

            Json Container(char closer, int depth)
            {
                var container = new Json();
                while (!Accept(closer))
                {
                    if (container.Items.Count > 0) Expect(',');
                    string? name = null;
                    if (closer == '}')
                    {
                        name = String();
                        Expect(':');
                    }
                    Json item = Value(depth + 1);
                    item.Name = name;
                    container.Items.Add(item);
                }
                return container;
            }

            string String() => Regex.Unescape(Read(Quoted));

            string Read(Regex token)
            {
                Match match = AtEnd() ? Match.Empty : token.Match(text, at);
                if (!match.Success) throw new FormatException();
                at += match.Length;
                return match.Groups[1].Value;
            }

            bool Accept(char letter)
            {
                if (AtEnd() || text[at] != letter) return false;
                at++;
                return true;
            }

            void Expect(char letter)
            {
                if (!Accept(letter)) throw new FormatException();
            }
        }
    }
}
