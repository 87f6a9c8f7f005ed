#nullable enable
using System.Text;

namespace Glitchwatch
{
    static class JsonWriting
    {
        /// <summary>Adds a comma, unless an object or an array has just begun.</summary>
        public static StringBuilder Separate(this StringBuilder json) =>
            json[json.Length - 1] is '{' or '[' ? json : json.Append(',');

        public static StringBuilder Key(this StringBuilder json, string name) =>
            json.Separate().Quote(name).Append(':');

        /// <summary>Adds a string member, unless it is null or empty.</summary>
        public static StringBuilder Member(this StringBuilder json, string name, string? text) =>
            string.IsNullOrEmpty(text) ? json : json.Key(name).Quote(text);

        public static StringBuilder Quote(this StringBuilder json, string? text)
        {
            json.Append('"');
            foreach (char letter in text ?? "")
            {
                if (letter is '"' or '\\' or < ' ') json.Append("\\u").Append(((int)letter).ToString("x4"));
                else json.Append(letter);
            }
            return json.Append('"');
        }
    }
}
