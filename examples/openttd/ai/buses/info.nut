class TownBusesInfo extends AIInfo {
	function GetName()        { return "TownBuses"; }
	function GetShortName()   { return "GWTB"; }
	function GetDescription() { return "Opens bus lines inside towns, and borrows and repays as it goes."; }
	function GetAuthor()      { return "Glitchwatch"; }
	function GetVersion()     { return 1; }
	function GetDate()        { return "2027-01-02"; }
	function GetAPIVersion()  { return "13"; }
	function CreateInstance() { return "TownBuses"; }
}

RegisterAI(TownBusesInfo());
