class ReporterInfo extends GSInfo {
	function GetName()        { return "Reporter"; }
	function GetShortName()   { return "GWRP"; }
	function GetDescription() { return "Logs each company's books as Glitchwatch events, and can cause a money glitch."; }
	function GetAuthor()      { return "Glitchwatch"; }
	function GetVersion()     { return 1; }
	function GetDate()        { return "2027-01-02"; }
	function GetAPIVersion()  { return "13"; }
	function CreateInstance() { return "Reporter"; }

	function GetSettings() {
		this.AddCount("glitch_tick", "Tick at which the first company is given money");
		this.AddCount("glitch_money", "How much it is given; 0 for an honest game");
	}

	function AddCount(name, description) {
		this.AddSetting({
			name = name, description = description, min_value = 0, max_value = 2000000000, flags = CONFIG_NONE,
			easy_value = 0, medium_value = 0, hard_value = 0, custom_value = 0
		});
	}
}

RegisterGS(ReporterInfo());
